package vrml.field;

import static vrml.ApiAdapter.slot;
import static vrmltool.Slot.fill;

import vrml.ConstMField;

public class ConstMFFloat extends ConstMField {
    ConstMFFloat() {}
    public ConstMFFloat(float[] values) { slot(this).setFrom(values, values.length); }
    public ConstMFFloat(int size, float[] values) { slot(this).setFrom(values, size); }

    public int getSize() { return slot(this).size(); }
    public void getValue(float[] values) { fill(values, slot(this).all()); }
    public float get1Value(int index) { return (float) slot(this).element(index)[0]; }
    public String toString() { return slot(this).toString(); }
}
