package vrml;

import vrmltool.Slot;

public class ConstSFColor extends ConstField {
    ConstSFColor(Slot slot) { super(slot); }

    public float[] getValue() { return Slot.fill(new float[3], slot.all()); }
}
