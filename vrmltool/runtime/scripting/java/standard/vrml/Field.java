package vrml;

import vrmltool.Slot;

public abstract class Field implements Cloneable {
    Slot slot;

    /** The copy has the same value, and no tie to the world. */
    @Override
    public Object clone() {
        try {
            Field copy = (Field) super.clone();
            copy.slot = ApiAdapter.slot(this).copy();
            return copy;
        } catch (CloneNotSupportedException impossible) {
            throw new IllegalStateException(impossible);
        }
    }
}
