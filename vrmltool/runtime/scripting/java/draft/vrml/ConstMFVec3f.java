package vrml;

import vrmltool.Slot;

public class ConstMFVec3f extends ConstField {
    ConstMFVec3f(Slot slot) { super(slot); }

    public float[][] getValue() { return slot.fillRows(new float[slot.size()][3]); }
}
