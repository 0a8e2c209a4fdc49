package vrml;

import vrmltool.Link;
import vrmltool.Slot;

/** A node of the world. */
public class SceneNode implements Node {
    SceneNode() {}

    Slot slot(String fieldName) {
        Slot slot = Wiring.STYLE.find(this, fieldName, "out");
        if (slot == null) throw new InvalidFieldException(type() + " has no field " + fieldName);
        return slot;
    }

    private Object type() {
        return Link.ask("type", Wiring.STYLE.number(this));
    }

    public ConstField getValue(String fieldName) {
        return (ConstField) Wiring.view("Const", slot(fieldName).copy());
    }

    public void postEventIn(String eventName, Field eventValue) {
        Slot slot = Wiring.STYLE.find(this, eventName, "in");
        if (slot == null || !slot.type.equals(eventValue.slot.type)) {
            throw new InvalidEventInException(type() + " has no " + eventValue.slot.type + " eventIn " + eventName);
        }
        slot.set(eventValue.slot.all());
    }

    @Override
    public String toString() {
        return (String) Link.ask("spell", Wiring.STYLE.number(this));
    }
}
