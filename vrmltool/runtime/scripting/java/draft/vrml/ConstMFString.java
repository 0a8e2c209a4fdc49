package vrml;

import vrmltool.Slot;

public class ConstMFString extends ConstField {
    ConstMFString(Slot slot) { super(slot); }

    public String[] getValue() { return Slot.fill(new String[slot.size()], slot.all()); }
}
