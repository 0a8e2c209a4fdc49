package vrml;

import vrmltool.Slot;

public class MFRotation extends Field {
    MFRotation(Slot slot) { super(slot); }
    public MFRotation() { this(new Slot("MFRotation")); }
    public MFRotation(float[][] value) { this(); setValue(value); }

    public float[][] getValue() { return slot.fillRows(new float[slot.size()][4]); }
    public void setValue(float[][] value) { slot.setRows(value); }
    public void setValue(ConstMFRotation other) { slot.set(other.slot.all()); }
    public void set1Value(int index, float[] value) { slot.put(index, new SFRotation(value).slot.all()); }
}
