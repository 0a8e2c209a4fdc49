package vrml;

import vrmltool.Slot;

public class SFInt32 extends Field {
    SFInt32(Slot slot) { super(slot); }
    public SFInt32() { this(new Slot("SFInt32")); }
    public SFInt32(int value) { this(); setValue(value); }

    public int getValue() { return slot.part(0); }
    public void setValue(int value) { slot.set(value); }
    public void setValue(ConstSFInt32 other) { slot.set(other.slot.all()); }
}
