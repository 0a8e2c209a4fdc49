package vrml;

import vrmltool.Slot;

public class MFFloat extends Field {
    MFFloat(Slot slot) { super(slot); }
    public MFFloat() { this(new Slot("MFFloat")); }
    public MFFloat(float[] value) { this(); setValue(value); }

    public float[] getValue() { return Slot.fill(new float[slot.size()], slot.all()); }
    public void setValue(float[] value) { slot.setFrom(value, value.length); }
    public void setValue(ConstMFFloat other) { slot.set(other.slot.all()); }
    public void set1Value(int index, float value) { slot.put(index, value); }
}
