package vrmltool;

import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** One Script node and the object that is its program. */
public final class Session {
    private static Session constructing;

    private final Map<String, Slot> slots = new HashMap<>();
    private final Style style;
    private final int node;
    private Object script;

    /** `fields` are the node's declarations, each [name, access, type, value]. */
    Session(Style style, Class<?> program, int node, List<?> fields) throws Throwable {
        this.style = style;
        this.node = node;
        for (Object field : fields) {
            Slot slot = new Binding(style, null, (List<?>) field).slot;
            slots.put(slot.name, slot);
        }
        Constructor<?> constructor = program.getDeclaredConstructor();
        constructor.setAccessible(true); // the draft's classes are not public
        constructing = this;
        try {
            script = constructor.newInstance();
        } catch (InvocationTargetException thrown) {
            throw thrown.getCause();
        } finally {
            constructing = null;
        }
    }

    /** For the constructor of an API's Script class: scripts call getField as their own fields are initialized. */
    public static Session of(Object script) {
        if (constructing == null) throw new IllegalStateException("only the browser can make a Script");
        constructing.style.numbered(script, constructing.node);
        return constructing;
    }

    /** The Script's own field or eventOut, or null. An eventOut may be named without its _changed. */
    public Slot own(String name, String access) {
        for (String spelling : List.of(name, access.equals("eventOut") ? name + "_changed" : name)) {
            Slot slot = slots.get(spelling);
            if (slot != null && (slot.access.equals(access) || slot.access.equals("exposedField"))) return slot;
        }
        return null;
    }

    /** For "receive" and "assign", `given` holds the events or the fields, each [name, type, value]. */
    void run(String command, double timestamp, List<?> given) throws Throwable {
        if (command.equals("initialize")) style.initialize(script);
        if (command.equals("receive")) style.processEvents(script, events(given), timestamp);
        if (command.equals("assign")) events(given);
        if (command.equals("eventsProcessed")) style.eventsProcessed(script);
        if (command.equals("shutdown")) style.shutdown(script);
    }

    /** A field that has an event's name takes its value. */
    private List<Slot> events(List<?> given) {
        List<Slot> events = new ArrayList<>();
        for (Object each : given) {
            List<?> event = (List<?>) each;
            Slot slot = Wire.read((String) event.get(1), event.get(2), style);
            slot.name = (String) event.get(0);
            if (slots.containsKey(slot.name)) slots.get(slot.name).parts = slot.copy().parts;
            events.add(slot);
        }
        return events;
    }
}
