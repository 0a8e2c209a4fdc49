package vrml;

import vrmltool.Channel;
import vrmltool.Slot;

/** A node of the world. */
public class SceneNode implements Node {
    SceneNode() {}

    Slot slot(String fieldName) {
        Slot slot = ApiAdapter.INSTANCE.find(this, fieldName, "out");
        if (slot == null) throw new InvalidFieldException(type() + " has no field " + fieldName);
        return slot;
    }

    private Object type() {
        return Channel.ask("type", ApiAdapter.INSTANCE.number(this));
    }

    public ConstField getValue(String fieldName) {
        return (ConstField) ApiAdapter.view("Const", slot(fieldName).copy());
    }

    public void postEventIn(String eventName, Field eventValue) {
        Slot slot = ApiAdapter.INSTANCE.find(this, eventName, "in");
        if (slot == null || !slot.type.equals(eventValue.slot.type)) {
            throw new InvalidEventInException(type() + " has no " + eventValue.slot.type + " eventIn " + eventName);
        }
        slot.set(eventValue.slot.all());
    }

    @Override
    public String toString() {
        return (String) Channel.ask("spell", ApiAdapter.INSTANCE.number(this));
    }
}
