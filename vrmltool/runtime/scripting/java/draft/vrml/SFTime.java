package vrml;

import vrmltool.Slot;

public class SFTime extends Field {
    SFTime(Slot slot) { super(slot); }
    public SFTime() { this(new Slot("SFTime")); }
    public SFTime(double value) { this(); setValue(value); }

    public double getValue() { return slot.part(0); }
    public void setValue(double value) { slot.set(value); }
    public void setValue(ConstSFTime other) { slot.set(other.slot.all()); }
}
