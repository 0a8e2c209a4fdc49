package vrml;

import vrmltool.Slot;

public class MFVec3f extends Field {
    MFVec3f(Slot slot) { super(slot); }
    public MFVec3f() { this(new Slot("MFVec3f")); }
    public MFVec3f(float[][] value) { this(); setValue(value); }

    public float[][] getValue() { return slot.fillRows(new float[slot.size()][3]); }
    public void setValue(float[][] value) { slot.setRows(value); }
    public void setValue(ConstMFVec3f other) { slot.set(other.slot.all()); }
    public void set1Value(int index, float[] value) { slot.put(index, new SFVec3f(value).slot.all()); }
}
