package vrml;

import vrmltool.Slot;

public class ConstMFTime extends ConstField {
    ConstMFTime(Slot slot) { super(slot); }

    public double[] getValue() { return Slot.fill(new double[slot.size()], slot.all()); }
}
