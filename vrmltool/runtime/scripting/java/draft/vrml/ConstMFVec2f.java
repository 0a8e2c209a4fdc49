package vrml;

import vrmltool.Slot;

public class ConstMFVec2f extends ConstField {
    ConstMFVec2f(Slot slot) { super(slot); }

    public float[][] getValue() { return slot.fillRows(new float[slot.size()][2]); }
}
