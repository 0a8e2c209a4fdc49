package vrmltool;

import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;

/** One of the two Java APIs. Each has a package vrml, with a subclass of this named vrml.ApiAdapter. */
public abstract class Api {
    private final Map<Integer, Object> nodes = new HashMap<>();
    private final Map<Object, Integer> numbers = new IdentityHashMap<>();
    private final Map<String, Slot> slots = new HashMap<>();

    /** The class that every script extends. */
    protected abstract Class<?> scriptClass();

    protected abstract Object newNode(int number);

    /** Whether, of several values sent through one event in one call, the first counts and not the last. */
    protected abstract boolean firstValueCounts();

    /** What the API throws for a change that is not allowed. */
    protected abstract RuntimeException illegalChange(String message);

    protected abstract void initialize(Object script) throws Throwable;

    /** Each slot is an event: its name is the eventIn's. */
    protected abstract void processEvents(Object script, List<Slot> events, double timestamp) throws Throwable;

    protected abstract void eventsProcessed(Object script) throws Throwable;

    protected abstract void shutdown(Object script) throws Throwable;

    /** Return the node with a number from JSON. It is the same object each time. */
    public Object node(Object number) {
        if (number == null) return null;
        synchronized (Channel.LOCK) {
            int key = ((Number) number).intValue();
            if (!nodes.containsKey(key)) nodes.put(key, register(newNode(key), key));
            return nodes.get(key);
        }
    }

    public Object register(Object node, int number) {
        synchronized (Channel.LOCK) {
            numbers.put(node, number);
            return node;
        }
    }

    public Integer number(Object node) {
        synchronized (Channel.LOCK) {
            return numbers.get(node);
        }
    }

    /** The field that `word` names as an event going "in" or "out" of a node, or null if there is none. */
    public Slot find(Object node, String word, String side) {
        synchronized (Channel.LOCK) {
            Integer number = number(node);
            String key = number + " " + side + " " + word;
            if (!slots.containsKey(key)) {
                List<?> found = (List<?>) Channel.ask("find", number, word, side);
                String declared = found == null ? null : number + " " + found.get(0);
                if (found != null) slots.computeIfAbsent(declared, absent -> new Binding(this, number, found).slot);
                slots.put(key, slots.get(declared));
            }
            return slots.get(key);
        }
    }

    /** Parse VRML text, and return its root nodes. */
    public Slot create(String text) {
        Channel.ask("check_syntax", text);
        return Codec.read("MFNode", Channel.ask("create", text), this);
    }
}
