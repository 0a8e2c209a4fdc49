package vrmltool;

import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;

/** One of the two Java APIs. Each has a package vrml, with a subclass of this named vrml.Wiring. */
public abstract class Style {
    private final Map<Integer, Object> nodes = new HashMap<>();
    private final Map<Object, Integer> numbers = new IdentityHashMap<>();
    private final Map<String, Slot> slots = new HashMap<>();

    /** The class that every script extends. */
    protected abstract Class<?> scriptClass();

    protected abstract Object newNode(int number);

    /** Whether, of several values sent through one event in one call, the first counts and not the last. */
    protected abstract boolean firstValueCounts();

    /** What the API throws for a change that is not allowed. */
    protected abstract RuntimeException refusal(String message);

    protected abstract void initialize(Object script) throws Throwable;

    /** Each slot is an event: its name is the eventIn's. */
    protected abstract void processEvents(Object script, List<Slot> events, double timestamp) throws Throwable;

    protected abstract void eventsProcessed(Object script) throws Throwable;

    protected abstract void shutdown(Object script) throws Throwable;

    /** The same object each time. `number` is as it came in JSON. */
    public Object node(Object number) {
        if (number == null) return null;
        synchronized (Link.LOCK) {
            int key = ((Number) number).intValue();
            if (!nodes.containsKey(key)) nodes.put(key, numbered(newNode(key), key));
            return nodes.get(key);
        }
    }

    public Object numbered(Object node, int number) {
        synchronized (Link.LOCK) {
            numbers.put(node, number);
            return node;
        }
    }

    public Integer number(Object node) {
        synchronized (Link.LOCK) {
            return numbers.get(node);
        }
    }

    /** The field that `word` names as an event going "in" or "out" of a node, or null if there is none. */
    public Slot find(Object node, String word, String side) {
        synchronized (Link.LOCK) {
            Integer number = number(node);
            String key = number + " " + side + " " + word;
            if (!slots.containsKey(key)) {
                List<?> found = (List<?>) Link.ask("find", number, word, side);
                String declared = found == null ? null : number + " " + found.get(0);
                if (found != null) slots.computeIfAbsent(declared, absent -> new Binding(this, number, found).slot);
                slots.put(key, slots.get(declared));
            }
            return slots.get(key);
        }
    }

    /** The root nodes of a text. */
    public Slot create(String text) {
        Link.ask("checkSyntax", text);
        return Wire.read("MFNode", Link.ask("create", text), this);
    }
}
