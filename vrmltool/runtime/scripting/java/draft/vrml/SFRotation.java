package vrml;

import vrmltool.Slot;

public class SFRotation extends Field {
    SFRotation(Slot slot) { super(slot); }
    public SFRotation() { this(new Slot("SFRotation")); }
    public SFRotation(float[] value) { this(); setValue(value); }

    public float[] getValue() { return Slot.fill(new float[4], slot.all()); }
    public void setValue(float[] value) { slot.setFrom(value, value.length); }
    public void setValue(ConstSFRotation other) { slot.set(other.slot.all()); }
}
