package vrml;

import vrmltool.Slot;

public class ConstSFVec3f extends ConstField {
    ConstSFVec3f(Slot slot) { super(slot); }

    public float[] getValue() { return Slot.fill(new float[3], slot.all()); }
}
