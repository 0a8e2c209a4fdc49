package vrml;

import vrmltool.Slot;

public class MFTime extends Field {
    MFTime(Slot slot) { super(slot); }
    public MFTime() { this(new Slot("MFTime")); }
    public MFTime(double[] value) { this(); setValue(value); }

    public double[] getValue() { return Slot.fill(new double[slot.size()], slot.all()); }
    public void setValue(double[] value) { slot.setFrom(value, value.length); }
    public void setValue(ConstMFTime other) { slot.set(other.slot.all()); }
    public void set1Value(int index, double value) { slot.put(index, value); }
}
