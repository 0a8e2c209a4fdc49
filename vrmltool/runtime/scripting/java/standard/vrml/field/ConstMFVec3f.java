package vrml.field;

import static vrml.ApiAdapter.slot;
import static vrmltool.Slot.fill;

import vrml.ConstMField;

public class ConstMFVec3f extends ConstMField {
    ConstMFVec3f() {}
    public ConstMFVec3f(float[] values) { slot(this).setFrom(values, values.length); }
    public ConstMFVec3f(int size, float[] values) { slot(this).setFrom(values, size); }
    public ConstMFVec3f(float[][] rows) { slot(this).setRows(rows); }

    public int getSize() { return slot(this).size(); }
    public void getValue(float[] values) { fill(values, slot(this).all()); }
    public void getValue(float[][] rows) { slot(this).fillRows(rows); }
    public void get1Value(int index, float[] values) { fill(values, slot(this).element(index)); }
    public void get1Value(int index, SFVec3f into) { slot(into).set(slot(this).element(index)); }
    public String toString() { return slot(this).toString(); }
}
