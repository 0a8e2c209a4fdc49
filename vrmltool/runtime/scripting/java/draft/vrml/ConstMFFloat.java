package vrml;

import vrmltool.Slot;

public class ConstMFFloat extends ConstField {
    ConstMFFloat(Slot slot) { super(slot); }

    public float[] getValue() { return Slot.fill(new float[slot.size()], slot.all()); }
}
