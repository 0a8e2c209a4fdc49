package vrml;

import vrmltool.Slot;

public class ConstMFNode extends ConstField {
    ConstMFNode(Slot slot) { super(slot); }

    public Node[] getValue() { return Slot.fill(new Node[slot.size()], slot.all()); }
}
