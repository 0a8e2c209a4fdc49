package vrml;

import vrmltool.Slot;

public class MFColor extends Field {
    MFColor(Slot slot) { super(slot); }
    public MFColor() { this(new Slot("MFColor")); }
    public MFColor(float[][] value) { this(); setValue(value); }

    public float[][] getValue() { return slot.fillRows(new float[slot.size()][3]); }
    public void setValue(float[][] value) { slot.setRows(value); }
    public void setValue(ConstMFColor other) { slot.set(other.slot.all()); }
    public void set1Value(int index, float[] value) { slot.put(index, new SFColor(value).slot.all()); }
}
