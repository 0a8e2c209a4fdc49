package vrml;

import vrmltool.Slot;

public class ConstSFNode extends ConstField {
    ConstSFNode(Slot slot) { super(slot); }

    public Node getValue() { return slot.part(0); }

    // The draft's own example calls these on the field.
    public ConstField getValue(String fieldName) { return getValue().getValue(fieldName); }
    public void postEventIn(String eventName, Field eventValue) { getValue().postEventIn(eventName, eventValue); }
}
