import jdk.jfr.*;

/** Allocates much before and between two recordings, and 100 MB in each of two threads in both. */
public class History {
    static volatile Object kept;

    static void allocate(int megabytes) {
        for (int i = 0; i < megabytes * 100; i++)
            kept = new byte[10000 - 16];
    }

    public static void main(String[] arguments) throws Exception {
        for (String name : arguments) {
            allocate(2000);
            Recording recording = new Recording(Configuration.getConfiguration("profile"));
            recording.enable("jdk.ObjectAllocationSample").with("throttle", "100000/s");
            recording.start();
            allocate(100);
            Thread young = new Thread(() -> allocate(100), "young");
            young.start();
            young.join();
            recording.stop();
            recording.dump(java.nio.file.Path.of(name));
            recording.close();
        }
    }
}
