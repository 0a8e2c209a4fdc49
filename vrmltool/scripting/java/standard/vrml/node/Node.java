package vrml.node;

import static vrml.Wiring.STYLE;

import vrml.*;
import vrmltool.Link;
import vrmltool.Slot;

public abstract class Node extends BaseNode {
    public final Field getEventIn(String eventInName) {
        Slot slot = STYLE.find(this, eventInName, "in");
        if (slot == null) throw new InvalidEventInException(getType() + " has no eventIn " + eventInName);
        return Wiring.field(slot);
    }

    public final ConstField getEventOut(String eventOutName) {
        Slot slot = STYLE.find(this, eventOutName, "out");
        if (slot == null || slot.access.equals("field")) {
            throw new InvalidEventOutException(getType() + " has no eventOut " + eventOutName);
        }
        return Wiring.constant(slot);
    }

    public final Field getExposedField(String exposedFieldName) {
        Slot slot = STYLE.find(this, exposedFieldName, "out");
        if (slot == null || !slot.access.equals("exposedField")) {
            throw new InvalidExposedFieldException(getType() + " has no exposedField " + exposedFieldName);
        }
        return Wiring.field(slot);
    }

    public String toString() {
        return (String) Link.ask("spell", STYLE.number(this));
    }
}
