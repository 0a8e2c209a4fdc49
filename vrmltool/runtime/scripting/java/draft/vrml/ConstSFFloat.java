package vrml;

import vrmltool.Slot;

public class ConstSFFloat extends ConstField {
    ConstSFFloat(Slot slot) { super(slot); }

    public float getValue() { return slot.part(0); }
}
