package vrml;

import vrmltool.Slot;

public class SFVec2f extends Field {
    SFVec2f(Slot slot) { super(slot); }
    public SFVec2f() { this(new Slot("SFVec2f")); }
    public SFVec2f(float[] value) { this(); setValue(value); }

    public float[] getValue() { return Slot.fill(new float[2], slot.all()); }
    public void setValue(float[] value) { slot.setFrom(value, value.length); }
    public void setValue(ConstSFVec2f other) { slot.set(other.slot.all()); }
}
