package vrml;

import vrmltool.Slot;

public class ConstSFRotation extends ConstField {
    ConstSFRotation(Slot slot) { super(slot); }

    public float[] getValue() { return Slot.fill(new float[4], slot.all()); }
}
