package vrml;

import vrmltool.Slot;

public class SFColor extends Field {
    SFColor(Slot slot) { super(slot); }
    public SFColor() { this(new Slot("SFColor")); }
    public SFColor(float[] value) { this(); setValue(value); }

    public float[] getValue() { return Slot.fill(new float[3], slot.all()); }
    public void setValue(float[] value) { slot.setFrom(value, value.length); }
    public void setValue(ConstSFColor other) { slot.set(other.slot.all()); }
}
