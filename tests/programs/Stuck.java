import java.net.*;
import java.nio.ByteBuffer;
import java.nio.channels.*;
import java.util.concurrent.*;
import java.util.concurrent.locks.*;

/** Holds threads in each state that a dump can show, until its standard input ends. */
public class Stuck {
    interface Job {
        void run() throws Exception;
    }

    static volatile boolean done;

    static void start(String name, Job job) {
        Thread thread = new Thread(() -> {
            try {
                job.run();
            } catch (Exception problem) {
                throw new IllegalStateException(problem);
            }
        }, name);
        thread.setDaemon(true);
        thread.start();
    }

    static void spin() {
        while (!done) {}
    }

    static void dive(int depth) throws Exception {
        if (depth == 0)
            Thread.sleep(1000000);
        dive(depth - 1);
    }

    static void lockBoth(Object first, Object second, CountDownLatch both) throws Exception {
        synchronized (first) {
            both.countDown();
            both.await();
            synchronized (second) {}
        }
    }

    static class Slow {
        static {
            new Semaphore(0).acquireUninterruptibly();
        }
    }

    /** The JVM calls all of these RUNNABLE, but for the first to initialise the class. */
    static void startNativeWaits() throws Exception {
        SocketAddress any = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
        SocketAddress deaf = ServerSocketChannel.open().bind(any).getLocalAddress();
        ByteBuffer bytes = ByteBuffer.allocate(1);
        start("socket reader", () -> SocketChannel.open(deaf).read(bytes));
        start("socket writer", () -> SocketChannel.open(deaf).write(ByteBuffer.allocateDirect(16 << 20)));
        start("receiver", () -> DatagramChannel.open().bind(any).receive(bytes));
        start("pipe reader", () -> Pipe.open().source().read(bytes));
        start("initialiser-1", () -> new Slow());
        start("initialiser-2", () -> new Slow());
    }

    public static void main(String[] arguments) throws Exception {
        Object one = new Object(), other = new Object();
        CountDownLatch both = new CountDownLatch(2);
        ReentrantLock held = new ReentrantLock();
        ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        Selector selector = Selector.open();
        start("spinner-1", Stuck::spin);
        start("say \"hi\" #1; twice\nover", () -> Thread.sleep(1000000));
        start("left hand", () -> lockBoth(one, other, both));
        start("right hand", () -> lockBoth(other, one, both));
        start("acceptor", server::accept);
        start("selector", selector::select);
        start("holder", () -> {
            held.lock();
            new Semaphore(0).acquire();
        });
        startNativeWaits();
        if (arguments.length > 0)
            start("diver", () -> dive(Integer.parseInt(arguments[0])));
        Thread.sleep(300);
        System.out.println("ready");
        System.in.read();
    }
}
