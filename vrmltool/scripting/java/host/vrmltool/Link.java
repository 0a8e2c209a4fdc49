package vrmltool;

import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

/** The lines to and from the simulation (see process.py), and the watch on the time that they allow. */
public final class Link {
    /** Held by every method that a script can reach, since annex B wants them safe for threads. */
    static final Object LOCK = new Object();

    private static final int OUT_OF_TIME = 124;
    private static final long WATCH_MILLISECONDS = 20;
    // Time on the processor is what counts, but a script may also sleep or wait for ever.
    private static final double WAITING_FACTOR = 1.5;
    private static final BufferedReader IN =
        new BufferedReader(new InputStreamReader(new FileInputStream(FileDescriptor.in), StandardCharsets.US_ASCII));
    private static final OutputStream OUT = new FileOutputStream(FileDescriptor.out);
    private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
    private static final Thread MAIN = Thread.currentThread();

    private static volatile Allowance allowance; // null between calls
    static int script; // the number of the Script that is called
    static long calls;

    private Link() {}

    private static final class Allowance {
        final long worked = THREADS.getThreadCpuTime(MAIN.getId());
        final long began = System.nanoTime();
        volatile double nanoseconds = Double.MAX_VALUE;

        double used() {
            return Math.max(THREADS.getThreadCpuTime(MAIN.getId()) - worked, (System.nanoTime() - began) / WAITING_FACTOR);
        }
    }

    static void open() {
        Thread watch = new Thread(Link::watch, "vrmltool watch");
        watch.setDaemon(true);
        watch.start();
        send(0, List.of());
    }

    private static void watch() {
        while (true) {
            Allowance current = allowance;
            if (current != null && current.used() > current.nanoseconds) Runtime.getRuntime().halt(OUT_OF_TIME);
            LockSupport.parkNanos(WATCH_MILLISECONDS * 1_000_000);
        }
    }

    static boolean isMainThread() {
        return Thread.currentThread() == MAIN;
    }

    /** Wait for the next call. */
    static List<?> begin() {
        String[] line = readLine();
        synchronized (LOCK) {
            allowance = new Allowance();
            calls++;
            LOCK.notifyAll();
            return take(line);
        }
    }

    static void finish(Supplier<List<?>> outcome) {
        synchronized (LOCK) {
            List<?> message = outcome.get();
            double used = allowance.used();
            allowance = null;
            send(used, message);
        }
    }

    /** One of the services in bridge.py. A script's own thread waits for the next call to ask. */
    public static Object ask(Object... question) {
        synchronized (LOCK) {
            while (allowance == null) {
                try {
                    LOCK.wait();
                } catch (InterruptedException interrupted) {
                    throw new IllegalStateException(interrupted);
                }
            }
            List<Object> message = new ArrayList<>(Arrays.asList(question));
            message.add(0, "ask");
            send(allowance.used(), message);
            List<?> reply = take(readLine());
            if (reply.get(0) != null) throw new IllegalArgumentException((String) reply.get(0));
            return reply.get(1);
        }
    }

    private static List<?> take(String[] line) {
        allowance.nanoseconds = Double.parseDouble(line[0]) * 1e9;
        script = Integer.parseInt(line[1]);
        return (List<?>) Json.read(line[2]);
    }

    private static String[] readLine() {
        String line = null;
        try {
            line = IN.readLine();
        } catch (IOException closed) {
            // The same as the end of the input.
        }
        if (line == null) Runtime.getRuntime().halt(0);
        return line.split(" ", 3);
    }

    private static void send(double nanoseconds, List<?> message) {
        // The first line end parts it from anything that has reached the descriptor some other way.
        String line = Json.write(message, new StringBuilder("\n@" + nanoseconds / 1e9 + " ")).append('\n').toString();
        try {
            OUT.write(line.getBytes(StandardCharsets.US_ASCII));
        } catch (IOException closed) {
            Runtime.getRuntime().halt(0);
        }
    }
}
