package vrml;

import vrmltool.Slot;

public abstract class Field {
    final Slot slot;

    Field(Slot slot) {
        this.slot = slot;
    }

    @Override
    public String toString() {
        return slot.toString();
    }
}
