package vrml;

import vrmltool.Slot;

public class SFString extends Field {
    SFString(Slot slot) { super(slot); }
    public SFString() { this(new Slot("SFString")); }
    public SFString(String value) { this(); setValue(value); }

    public String getValue() { return slot.part(0); }
    public void setValue(String value) { slot.set(value); }
    public void setValue(ConstSFString other) { slot.set(other.slot.all()); }
}
