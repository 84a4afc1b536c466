// A profiling subject: threads that compute, allocate, contend for a lock and recurse deeply.
import java.util.concurrent.locks.LockSupport;

public class Busy {
    static final Object lock = new Object();
    static volatile Object kept;
    static volatile long sum;

    static long crunch(long value) {
        for (int i = 0; i < 100000; i++)
            value = value * 31 + (value >> 7);
        return value;
    }

    static long descend(int depth) {
        return depth == 0 ? crunch(sum) : descend(depth - 1) + 1;
    }

    static void allocate() {
        for (int i = 0; i < 100; i++)
            kept = String.valueOf(i * sum).repeat(100).split("7");
        kept = new byte[2 << 20];
    }

    static void contend() {
        synchronized (lock) {
            LockSupport.parkNanos(25000000);
        }
    }

    public static void main(String[] arguments) {
        long end = System.nanoTime() + 1000000000L;
        repeat("cruncher \u00e9\u4e2d", end, () -> sum += crunch(sum) + descend(100));
        repeat("allocator", end, Busy::allocate);
        repeat("locker-1", end, Busy::contend);
        repeat("locker-2", end, Busy::contend);
    }

    static void repeat(String name, long end, Runnable work) {
        new Thread(() -> {
            while (System.nanoTime() < end)
                work.run();
        }, name).start();
    }
}
