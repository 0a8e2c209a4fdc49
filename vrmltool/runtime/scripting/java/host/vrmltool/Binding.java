package vrmltool;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;

/** Connects a slot to a field or an event in the world: it fetches the value on a read, and queues changes. */
final class Binding {
    private static final List<Binding> CHANGED = new ArrayList<>();

    final Slot slot;
    private final Api api;
    private final Integer node; // null for a Script's own field or eventOut
    private final int script;
    private long readInCall = -1;
    private boolean pending;

    /** `declaration` is [name, access, type], and then the value if the node is the Script that is called. */
    Binding(Api api, Integer node, List<?> declaration) {
        String type = (String) declaration.get(2);
        this.api = api;
        this.node = node;
        script = Channel.script;
        slot = node == null ? Codec.read(type, declaration.get(3), api) : new Slot(type);
        slot.name = (String) declaration.get(0);
        slot.access = (String) declaration.get(1);
        slot.binding = this;
    }

    void refresh() {
        if (node != null && !pending && readInCall != Channel.calls && !slot.access.equals("eventIn")) {
            slot.parts = Codec.read(slot.type, Channel.ask("read", node, slot.name), api).parts;
            readInCall = Channel.calls;
        }
    }

    /** Whether the slot may be changed now. B.5.3 ignores all but the first change to an event in one call. */
    boolean allowsChange(boolean whole) {
        if (!whole && slot.access.equals("eventIn")) {
            throw api.illegalChange("the eventIn " + slot.name + " can only be set as a whole");
        }
        return !(pending && api.firstValueCounts() && !slot.access.equals("field") && Channel.isMainThread());
    }

    void changed() {
        // Scripts add children in loops, so each of these events is sent, and not only one for each call.
        if (node != null && (slot.name.equals("addChildren") || slot.name.equals("removeChildren"))) {
            Binding copy = new Binding(api, node, List.of(slot.name, slot.access, slot.type));
            copy.slot.parts = slot.parts;
            CHANGED.add(copy);
        } else if (!pending) {
            pending = true;
            CHANGED.add(this);
        }
    }

    /** Remove and return the queued changes. Those to another Script's own fields wait for that Script's next call. */
    static List<Object> takeChanges() {
        List<Object> changes = new ArrayList<>();
        for (Iterator<Binding> all = CHANGED.iterator(); all.hasNext(); ) {
            Binding each = all.next();
            if (each.node == null && each.script != Channel.script) continue;
            changes.add(Arrays.asList(each.node, each.slot.name, Codec.write(each.slot, each.api)));
            each.pending = false;
            all.remove();
        }
        return changes;
    }
}
