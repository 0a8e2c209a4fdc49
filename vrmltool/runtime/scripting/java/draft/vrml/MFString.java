package vrml;

import vrmltool.Slot;

public class MFString extends Field {
    MFString(Slot slot) { super(slot); }
    public MFString() { this(new Slot("MFString")); }
    public MFString(String[] value) { this(); setValue(value); }

    public String[] getValue() { return Slot.fill(new String[slot.size()], slot.all()); }
    public void setValue(String[] value) { slot.setFrom(value, value.length); }
    public void setValue(ConstMFString other) { slot.set(other.slot.all()); }
    public void set1Value(int index, String value) { slot.put(index, value); }
}
