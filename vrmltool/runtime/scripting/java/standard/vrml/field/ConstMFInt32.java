package vrml.field;

import static vrml.ApiAdapter.slot;
import static vrmltool.Slot.fill;

import vrml.ConstMField;

public class ConstMFInt32 extends ConstMField {
    ConstMFInt32() {}
    public ConstMFInt32(int[] values) { slot(this).setFrom(values, values.length); }
    public ConstMFInt32(int size, int[] values) { slot(this).setFrom(values, size); }

    public int getSize() { return slot(this).size(); }
    public void getValue(int[] values) { fill(values, slot(this).all()); }
    public int get1Value(int index) { return (int) slot(this).element(index)[0]; }
    public String toString() { return slot(this).toString(); }
}
