package vrml;

import vrmltool.Slot;

public class ConstSFString extends ConstField {
    ConstSFString(Slot slot) { super(slot); }

    public String getValue() { return slot.part(0); }
}
