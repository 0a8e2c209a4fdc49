package vrml;

import vrmltool.Slot;

public class MFInt32 extends Field {
    MFInt32(Slot slot) { super(slot); }
    public MFInt32() { this(new Slot("MFInt32")); }
    public MFInt32(int[] value) { this(); setValue(value); }

    public int[] getValue() { return Slot.fill(new int[slot.size()], slot.all()); }
    public void setValue(int[] value) { slot.setFrom(value, value.length); }
    public void setValue(ConstMFInt32 other) { slot.set(other.slot.all()); }
    public void set1Value(int index, int value) { slot.put(index, value); }
}
