package vrml.node;

import static vrml.ApiAdapter.INSTANCE;

import vrml.*;
import vrmltool.Channel;
import vrmltool.Slot;

public abstract class Node extends BaseNode {
    public final Field getEventIn(String eventInName) {
        Slot slot = INSTANCE.find(this, eventInName, "in");
        if (slot == null) throw new InvalidEventInException(getType() + " has no eventIn " + eventInName);
        return ApiAdapter.field(slot);
    }

    public final ConstField getEventOut(String eventOutName) {
        Slot slot = INSTANCE.find(this, eventOutName, "out");
        if (slot == null || slot.access.equals("field")) {
            throw new InvalidEventOutException(getType() + " has no eventOut " + eventOutName);
        }
        return ApiAdapter.constant(slot);
    }

    public final Field getExposedField(String exposedFieldName) {
        Slot slot = INSTANCE.find(this, exposedFieldName, "out");
        if (slot == null || !slot.access.equals("exposedField")) {
            throw new InvalidExposedFieldException(getType() + " has no exposedField " + exposedFieldName);
        }
        return ApiAdapter.field(slot);
    }

    public String toString() {
        return (String) Channel.ask("spell", INSTANCE.number(this));
    }
}
