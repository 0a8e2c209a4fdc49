package vrml;

import vrmltool.Slot;

public class ConstSFVec2f extends ConstField {
    ConstSFVec2f(Slot slot) { super(slot); }

    public float[] getValue() { return Slot.fill(new float[2], slot.all()); }
}
