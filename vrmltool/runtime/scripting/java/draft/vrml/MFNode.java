package vrml;

import vrmltool.Slot;

public class MFNode extends Field {
    MFNode(Slot slot) { super(slot); }
    public MFNode() { this(new Slot("MFNode")); }
    public MFNode(Node[] value) { this(); setValue(value); }

    public Node[] getValue() { return Slot.fill(new Node[slot.size()], slot.all()); }
    public void setValue(Node[] value) { slot.setFrom(value, value.length); }
    public void setValue(ConstMFNode other) { slot.set(other.slot.all()); }
    public void set1Value(int index, Node value) { slot.put(index, value); }
}
