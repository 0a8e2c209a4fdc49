package vrml;

import vrmltool.Slot;

public class ConstMFInt32 extends ConstField {
    ConstMFInt32(Slot slot) { super(slot); }

    public int[] getValue() { return Slot.fill(new int[slot.size()], slot.all()); }
}
