package vrml;

import vrmltool.Slot;

public class MFVec2f extends Field {
    MFVec2f(Slot slot) { super(slot); }
    public MFVec2f() { this(new Slot("MFVec2f")); }
    public MFVec2f(float[][] value) { this(); setValue(value); }

    public float[][] getValue() { return slot.fillRows(new float[slot.size()][2]); }
    public void setValue(float[][] value) { slot.setRows(value); }
    public void setValue(ConstMFVec2f other) { slot.set(other.slot.all()); }
    public void set1Value(int index, float[] value) { slot.put(index, new SFVec2f(value).slot.all()); }
}
