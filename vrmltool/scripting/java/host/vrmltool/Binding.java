package vrmltool;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;

/** What ties a slot to a field or an event in the world. */
final class Binding {
    private static final List<Binding> CHANGED = new ArrayList<>();

    final Slot slot;
    private final Style style;
    private final Integer node; // null for a Script's own field or eventOut
    private final int script;
    private long readInCall = -1;
    private boolean waiting;

    /** `declaration` is [name, access, type], and then the value if the node is the Script that is called. */
    Binding(Style style, Integer node, List<?> declaration) {
        String type = (String) declaration.get(2);
        this.style = style;
        this.node = node;
        script = Link.script;
        slot = node == null ? Wire.read(type, declaration.get(3), style) : new Slot(type);
        slot.name = (String) declaration.get(0);
        slot.access = (String) declaration.get(1);
        slot.binding = this;
    }

    void refresh() {
        if (node != null && !waiting && readInCall != Link.calls && !slot.access.equals("eventIn")) {
            slot.parts = Wire.read(slot.type, Link.ask("read", node, slot.name), style).parts;
            readInCall = Link.calls;
        }
    }

    /** Whether the slot may be changed now. B.5.3 ignores all but the first change to an event in one call. */
    boolean admits(boolean whole) {
        if (!whole && slot.access.equals("eventIn")) {
            throw style.refusal("the eventIn " + slot.name + " can only be set as a whole");
        }
        return !(waiting && style.firstValueCounts() && !slot.access.equals("field") && Link.isMainThread());
    }

    void changed() {
        // A loop over addChildren means every one.
        if (node != null && (slot.name.equals("addChildren") || slot.name.equals("removeChildren"))) {
            Binding copy = new Binding(style, node, List.of(slot.name, slot.access, slot.type));
            copy.slot.parts = slot.parts;
            CHANGED.add(copy);
        } else if (!waiting) {
            waiting = true;
            CHANGED.add(this);
        }
    }

    /** The changes that the Script that is called can send. Another's own events wait for its next call. */
    static List<Object> takeChanges() {
        List<Object> changes = new ArrayList<>();
        for (Iterator<Binding> all = CHANGED.iterator(); all.hasNext(); ) {
            Binding each = all.next();
            if (each.node == null && each.script != Link.script) continue;
            changes.add(Arrays.asList(each.node, each.slot.name, Wire.write(each.slot, each.style)));
            each.waiting = false;
            all.remove();
        }
        return changes;
    }
}
