package vrmltool;

import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** One Script node and the object that is its program. */
public final class ScriptInstance {
    private static ScriptInstance constructing;

    private final Map<String, Slot> slots = new HashMap<>();
    private final Api api;
    private final int node;
    private Object script;

    /** `fields` are the node's declarations, each [name, access, type, value]. */
    ScriptInstance(Api api, Class<?> program, int node, List<?> fields) throws Throwable {
        this.api = api;
        this.node = node;
        for (Object field : fields) {
            Slot slot = new Binding(api, null, (List<?>) field).slot;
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

    /** An API's Script constructor calls this, because scripts call getField before their construction has ended. */
    public static ScriptInstance of(Object script) {
        if (constructing == null) throw new IllegalStateException("only the browser can make a Script");
        constructing.api.register(script, constructing.node);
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
        if (command.equals("initialize")) api.initialize(script);
        if (command.equals("receive")) api.processEvents(script, events(given), timestamp);
        if (command.equals("assign")) events(given);
        if (command.equals("eventsProcessed")) api.eventsProcessed(script);
        if (command.equals("shutdown")) api.shutdown(script);
    }

    /** Decode the events. A field that has an event's name also takes its value. */
    private List<Slot> events(List<?> given) {
        List<Slot> events = new ArrayList<>();
        for (Object each : given) {
            List<?> event = (List<?>) each;
            Slot slot = Codec.read((String) event.get(1), event.get(2), api);
            slot.name = (String) event.get(0);
            if (slots.containsKey(slot.name)) slots.get(slot.name).parts = slot.copy().parts;
            events.add(slot);
        }
        return events;
    }
}
