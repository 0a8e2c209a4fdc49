package vrml.field;

import static vrml.ApiAdapter.slot;
import static vrmltool.Slot.fill;

import vrml.MField;

public class MFTime extends MField {
    public MFTime() {}
    public MFTime(double[] values) { slot(this).setFrom(values, values.length); }
    public MFTime(int size, double[] values) { slot(this).setFrom(values, size); }

    public int getSize() { return slot(this).size(); }
    public void getValue(double[] values) { fill(values, slot(this).all()); }
    public double get1Value(int index) { return (double) slot(this).element(index)[0]; }
    public String toString() { return slot(this).toString(); }

    public void setValue(double[] values) { slot(this).setFrom(values, values.length); }
    public void setValue(int size, double[] values) { slot(this).setFrom(values, size); }
    public void setValue(MFTime other) { slot(this).set(slot(other).all()); }
    public void setValue(ConstMFTime other) { slot(this).set(slot(other).all()); }

    public void set1Value(int index, double value) { slot(this).put(index, value); }
    public void set1Value(int index, SFTime value) { slot(this).put(index, slot(value).all()); }
    public void set1Value(int index, ConstSFTime value) { slot(this).put(index, slot(value).all()); }
    public void addValue(double value) { slot(this).add(value); }
    public void addValue(SFTime value) { slot(this).add(slot(value).all()); }
    public void addValue(ConstSFTime value) { slot(this).add(slot(value).all()); }
    public void insertValue(int index, double value) { slot(this).insert(index, value); }
    public void insertValue(int index, SFTime value) { slot(this).insert(index, slot(value).all()); }
    public void insertValue(int index, ConstSFTime value) { slot(this).insert(index, slot(value).all()); }
    public void delete(int index) { slot(this).delete(index); }
    public void clear() { slot(this).set(); }
}
