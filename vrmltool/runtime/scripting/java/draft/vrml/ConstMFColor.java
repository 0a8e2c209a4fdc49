package vrml;

import vrmltool.Slot;

public class ConstMFColor extends ConstField {
    ConstMFColor(Slot slot) { super(slot); }

    public float[][] getValue() { return slot.fillRows(new float[slot.size()][3]); }
}
