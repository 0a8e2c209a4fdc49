package vrml;

import vrmltool.Slot;

public class ConstMFRotation extends ConstField {
    ConstMFRotation(Slot slot) { super(slot); }

    public float[][] getValue() { return slot.fillRows(new float[slot.size()][4]); }
}
