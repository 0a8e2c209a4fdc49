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

/** Exchanges messages with the simulation (see process.py), and halts the JVM when a call runs out of time. */
public final class Channel {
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

    private static volatile TimeBudget budget; // null between calls
    static int script; // the number of the Script that is called
    static long calls;

    private Channel() {}

    private static final class TimeBudget {
        final long cpuStart = THREADS.getThreadCpuTime(MAIN.getId());
        final long wallStart = System.nanoTime();
        volatile double nanoseconds = Double.MAX_VALUE;

        double used() {
            long cpu = THREADS.getThreadCpuTime(MAIN.getId()) - cpuStart;
            return Math.max(cpu, (System.nanoTime() - wallStart) / WAITING_FACTOR);
        }
    }

    static void open() {
        Thread watch = new Thread(Channel::watch, "vrmltool watch");
        watch.setDaemon(true);
        watch.start();
        send(0, List.of());
    }

    private static void watch() {
        while (true) {
            TimeBudget current = budget;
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
            budget = new TimeBudget();
            calls++;
            LOCK.notifyAll();
            return take(line);
        }
    }

    static void finish(Supplier<List<?>> outcome) {
        synchronized (LOCK) {
            List<?> message = outcome.get();
            double used = budget.used();
            budget = null;
            send(used, message);
        }
    }

    /** Call one of the services in bridge.py. A thread that a script has started blocks here until the next call. */
    public static Object ask(Object... question) {
        synchronized (LOCK) {
            while (budget == null) {
                try {
                    LOCK.wait();
                } catch (InterruptedException interrupted) {
                    throw new IllegalStateException(interrupted);
                }
            }
            List<Object> message = new ArrayList<>(Arrays.asList(question));
            message.add(0, "ask");
            send(budget.used(), message);
            List<?> reply = take(readLine());
            if (reply.get(0) != null) throw new IllegalArgumentException((String) reply.get(0));
            return reply.get(1);
        }
    }

    private static List<?> take(String[] line) {
        budget.nanoseconds = Double.parseDouble(line[0]) * 1e9;
        script = Integer.parseInt(line[1]);
        return (List<?>) Json.read(line[2]);
    }

    private static String[] readLine() {
        String line = null;
        try {
            line = IN.readLine();
        } catch (IOException closed) {
            // This is handled below, as the end of the input.
        }
        if (line == null) Runtime.getRuntime().halt(0);
        return line.split(" ", 3);
    }

    private static void send(double nanoseconds, List<?> message) {
        // The leading newline separates the message from anything that a script has written to the descriptor.
        String line = Json.write(message, new StringBuilder("\n@" + nanoseconds / 1e9 + " ")).append('\n').toString();
        try {
            OUT.write(line.getBytes(StandardCharsets.US_ASCII));
        } catch (IOException closed) {
            Runtime.getRuntime().halt(0);
        }
    }
}
