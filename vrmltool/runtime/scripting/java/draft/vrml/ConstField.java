package vrml;

import vrmltool.Slot;

public abstract class ConstField extends Field {
    ConstField(Slot slot) {
        super(slot);
    }
}
