package vrml.field;

import static vrml.ApiAdapter.slot;
import static vrmltool.Slot.fill;

import vrml.ConstMField;

public class ConstMFTime extends ConstMField {
    ConstMFTime() {}
    public ConstMFTime(double[] values) { slot(this).setFrom(values, values.length); }
    public ConstMFTime(int size, double[] values) { slot(this).setFrom(values, size); }

    public int getSize() { return slot(this).size(); }
    public void getValue(double[] values) { fill(values, slot(this).all()); }
    public double get1Value(int index) { return (double) slot(this).element(index)[0]; }
    public String toString() { return slot(this).toString(); }
}
