package vrml;

import vrmltool.Slot;

public class ConstSFTime extends ConstField {
    ConstSFTime(Slot slot) { super(slot); }

    public double getValue() { return slot.part(0); }
}
