package vrml;

import vrmltool.Slot;

public class SFNode extends Field {
    SFNode(Slot slot) { super(slot); }
    public SFNode() { this(new Slot("SFNode")); }
    public SFNode(Node value) { this(); setValue(value); }

    public Node getValue() { return slot.part(0); }
    public void setValue(Node value) { slot.set(value); }
    public void setValue(ConstSFNode other) { slot.set(other.slot.all()); }

    // The draft's own example calls these on the field.
    public ConstField getValue(String fieldName) { return getValue().getValue(fieldName); }
    public void postEventIn(String eventName, Field eventValue) { getValue().postEventIn(eventName, eventValue); }
}
