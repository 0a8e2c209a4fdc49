package vrml;

import vrmltool.Slot;

public class ConstSFInt32 extends ConstField {
    ConstSFInt32(Slot slot) { super(slot); }

    public int getValue() { return slot.part(0); }
}
