package vrml;

import vrmltool.Slot;

public class SFBool extends Field {
    SFBool(Slot slot) { super(slot); }
    public SFBool() { this(new Slot("SFBool")); }
    public SFBool(boolean value) { this(); setValue(value); }

    public boolean getValue() { return slot.part(0); }
    public void setValue(boolean value) { slot.set(value); }
    public void setValue(ConstSFBool other) { slot.set(other.slot.all()); }
}
