package vrml.field;

import static vrml.ApiAdapter.slot;
import static vrmltool.Slot.fill;

import vrml.MField;

public class MFFloat extends MField {
    public MFFloat() {}
    public MFFloat(float[] values) { slot(this).setFrom(values, values.length); }
    public MFFloat(int size, float[] values) { slot(this).setFrom(values, size); }

    public int getSize() { return slot(this).size(); }
    public void getValue(float[] values) { fill(values, slot(this).all()); }
    public float get1Value(int index) { return (float) slot(this).element(index)[0]; }
    public String toString() { return slot(this).toString(); }

    public void setValue(float[] values) { slot(this).setFrom(values, values.length); }
    public void setValue(int size, float[] values) { slot(this).setFrom(values, size); }
    public void setValue(MFFloat other) { slot(this).set(slot(other).all()); }
    public void setValue(ConstMFFloat other) { slot(this).set(slot(other).all()); }

    public void set1Value(int index, float value) { slot(this).put(index, value); }
    public void set1Value(int index, SFFloat value) { slot(this).put(index, slot(value).all()); }
    public void set1Value(int index, ConstSFFloat value) { slot(this).put(index, slot(value).all()); }
    public void addValue(float value) { slot(this).add(value); }
    public void addValue(SFFloat value) { slot(this).add(slot(value).all()); }
    public void addValue(ConstSFFloat value) { slot(this).add(slot(value).all()); }
    public void insertValue(int index, float value) { slot(this).insert(index, value); }
    public void insertValue(int index, SFFloat value) { slot(this).insert(index, slot(value).all()); }
    public void insertValue(int index, ConstSFFloat value) { slot(this).insert(index, slot(value).all()); }
    public void delete(int index) { slot(this).delete(index); }
    public void clear() { slot(this).set(); }
}
