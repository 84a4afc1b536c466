import java.lang.management.ManagementFactory;
import java.util.concurrent.locks.ReentrantLock;

/** Prints ThreadInfo.toString of threads whose stacks are known. */
public class Described {
    static final ReentrantLock lock = new ReentrantLock();

    static void descend(int depth) {
        if (depth > 0) descend(depth - 1);
        else lock.lock();
    }

    static synchronized void enter() {}

    static void start(String name, Thread.State state, Runnable work) {
        Thread thread = new Thread(work, name);
        thread.setDaemon(true);
        thread.start();
        while (thread.getState() != state) Thread.yield();
    }

    public static synchronized void main(String[] arguments) {
        lock.lock();
        start("deep", Thread.State.WAITING, () -> descend(20));
        start("blocked", Thread.State.BLOCKED, Described::enter);
        for (Object info : ManagementFactory.getThreadMXBean().dumpAllThreads(true, true)) System.out.print(info);
    }
}
