package vrml;

import vrmltool.Slot;

public class SFVec3f extends Field {
    SFVec3f(Slot slot) { super(slot); }
    public SFVec3f() { this(new Slot("SFVec3f")); }
    public SFVec3f(float[] value) { this(); setValue(value); }

    public float[] getValue() { return Slot.fill(new float[3], slot.all()); }
    public void setValue(float[] value) { slot.setFrom(value, value.length); }
    public void setValue(ConstSFVec3f other) { slot.set(other.slot.all()); }
}
