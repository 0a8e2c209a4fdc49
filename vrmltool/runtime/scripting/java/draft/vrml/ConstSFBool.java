package vrml;

import vrmltool.Slot;

public class ConstSFBool extends ConstField {
    ConstSFBool(Slot slot) { super(slot); }

    public boolean getValue() { return slot.part(0); }
}
