package vrmltool;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.PrintStream;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The process in which a world's Java runs. Its arguments are the folders of the APIs' classes. */
public final class Main {
    private static final int MOST_PRINTED = 100_000; // bytes, in one call
    private static final int OUT_OF_MEMORY = 125;
    private static final ByteArrayOutputStream PRINTED = new ByteArrayOutputStream() {
        @Override
        public synchronized void write(int next) {
            if (count < MOST_PRINTED) super.write(next);
        }

        @Override
        public synchronized void write(byte[] bytes, int start, int length) {
            super.write(bytes, start, Math.min(length, MOST_PRINTED - count));
        }
    };

    private final List<Api> apis = new ArrayList<>();
    private final Map<List<?>, ClassLoader> loaders = new HashMap<>(); // so that Scripts share static fields
    private final Map<Integer, ScriptInstance> instances = new HashMap<>();

    public static void main(String[] folders) throws Exception {
        Main main = new Main();
        for (String folder : folders) {
            Class<?> adapter = loader(List.of(folder), Main.class.getClassLoader()).loadClass("vrml.ApiAdapter");
            main.apis.add((Api) adapter.getField("INSTANCE").get(null));
        }
        Class.forName("java.lang.Shutdown"); // Halting needs it, perhaps when no memory is left to load it.
        Channel.open();
        System.setIn(new ByteArrayInputStream(new byte[0]));
        System.setOut(new PrintStream(PRINTED, true, StandardCharsets.UTF_8));
        System.setErr(System.out);
        Runtime runtime = Runtime.getRuntime();
        try {
            while (true) main.serve();
        } catch (OutOfMemoryError full) {
            runtime.halt(OUT_OF_MEMORY);
        }
    }

    private static ClassLoader loader(List<?> path, ClassLoader parent) throws MalformedURLException {
        URL[] urls = new URL[path.size()];
        for (int at = 0; at < urls.length; at++) urls[at] = new File((String) path.get(at)).toURI().toURL();
        return new URLClassLoader(urls, parent);
    }

    private void serve() {
        List<String> error = null;
        try {
            List<?> call = Channel.begin();
            String command = (String) call.get(0);
            if (command.equals("load")) load(call.subList(2, call.size()));
            else if (command.equals("drop")) instances.remove(Channel.script);
            else instances.get(Channel.script).run(command, (Double) call.get(1), call.subList(2, call.size()));
        } catch (OutOfMemoryError full) {
            throw full;
        } catch (Throwable thrown) {
            error = describe(thrown instanceof ExceptionInInitializerError ? thrown.getCause() : thrown);
        }
        List<String> failure = error;
        Channel.finish(() -> Arrays.asList("done", Binding.takeChanges(), takePrinted(), failure));
    }

    /** Load a Script's class under the first API in which its superclass can be found, and make an instance. */
    private void load(List<?> given) throws Throwable {
        String name = (String) given.get(0);
        List<?> path = (List<?>) given.get(1), fields = (List<?>) given.get(3);
        int node = ((Double) given.get(2)).intValue();
        Throwable failure = new IllegalArgumentException(name + " does not extend Script");
        for (Api api : apis) {
            List<?> key = List.of(api, path);
            if (!loaders.containsKey(key)) loaders.put(key, loader(path, api.getClass().getClassLoader()));
            Class<?> program;
            try {
                program = loaders.get(key).loadClass(name);
            } catch (NoClassDefFoundError missing) {
                if (!missing.getMessage().matches("vrml/(node/)?Script")) failure = missing;
                continue;
            }
            if (api.scriptClass().isAssignableFrom(program)) {
                instances.put(Channel.script, new ScriptInstance(api, program, node, fields));
                return;
            }
        }
        throw failure;
    }

    private static List<String> takePrinted() {
        synchronized (PRINTED) {
            String text = PRINTED.toString(StandardCharsets.UTF_8);
            PRINTED.reset();
            return text.lines().collect(Collectors.toList());
        }
    }

    /** Return the exception's text, and the innermost stack frame that is in the world's own classes. */
    private static List<String> describe(Throwable thrown) {
        for (StackTraceElement frame : thrown.getStackTrace()) {
            if (frame.getModuleName() == null && !frame.getClassName().matches("(vrml|vrmltool)\\..*")) {
                int line = frame.getLineNumber();
                String file = line > 0 ? " (" + frame.getFileName() + ":" + line + ")" : "";
                return List.of(thrown.toString(), frame.getClassName() + "." + frame.getMethodName() + file);
            }
        }
        return List.of(thrown.toString(), "");
    }
}
