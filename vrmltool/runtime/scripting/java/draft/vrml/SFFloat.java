package vrml;

import vrmltool.Slot;

public class SFFloat extends Field {
    SFFloat(Slot slot) { super(slot); }
    public SFFloat() { this(new Slot("SFFloat")); }
    public SFFloat(float value) { this(); setValue(value); }

    public float getValue() { return slot.part(0); }
    public void setValue(float value) { slot.set(value); }
    public void setValue(ConstSFFloat other) { slot.set(other.slot.all()); }
    public void setValue(double value) { slot.set((float) value); }
}
