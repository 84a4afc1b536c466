import java.io.*;
import java.net.*;

/** Throws, reads and writes known amounts. */
public class Transfers {
    static void fail(boolean isError) {
        try {
            if (isError) throw new AssertionError();
            throw new IllegalStateException();
        } catch (AssertionError | IllegalStateException expected) {
        }
    }

    static void drain(InputStream in) throws IOException {
        while (in.read(new byte[400]) > 0) continue;
    }

    static void fill(OutputStream out, int size) throws IOException {
        out.write(new byte[size]);
    }

    public static void main(String[] arguments) throws IOException {
        for (int i = 0; i < 10; i++) fail(i < 3);
        try (FileOutputStream out = new FileOutputStream("transfers.tmp")) {
            fill(out, 5000);
            out.getChannel().force(true);
        }
        try (InputStream in = new FileInputStream("transfers.tmp")) {
            drain(in);
        }
        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                Socket client = new Socket(server.getInetAddress(), server.getLocalPort())) {
            try (Socket peer = server.accept()) {
                fill(peer.getOutputStream(), 700);
            }
            drain(client.getInputStream());
        }
    }
}
