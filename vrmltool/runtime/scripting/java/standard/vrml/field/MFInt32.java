package vrml.field;

import static vrml.ApiAdapter.slot;
import static vrmltool.Slot.fill;

import vrml.MField;

public class MFInt32 extends MField {
    public MFInt32() {}
    public MFInt32(int[] values) { slot(this).setFrom(values, values.length); }
    public MFInt32(int size, int[] values) { slot(this).setFrom(values, size); }

    public int getSize() { return slot(this).size(); }
    public void getValue(int[] values) { fill(values, slot(this).all()); }
    public int get1Value(int index) { return (int) slot(this).element(index)[0]; }
    public String toString() { return slot(this).toString(); }

    public void setValue(int[] values) { slot(this).setFrom(values, values.length); }
    public void setValue(int size, int[] values) { slot(this).setFrom(values, size); }
    public void setValue(MFInt32 other) { slot(this).set(slot(other).all()); }
    public void setValue(ConstMFInt32 other) { slot(this).set(slot(other).all()); }

    public void set1Value(int index, int value) { slot(this).put(index, value); }
    public void set1Value(int index, SFInt32 value) { slot(this).put(index, slot(value).all()); }
    public void set1Value(int index, ConstSFInt32 value) { slot(this).put(index, slot(value).all()); }
    public void addValue(int value) { slot(this).add(value); }
    public void addValue(SFInt32 value) { slot(this).add(slot(value).all()); }
    public void addValue(ConstSFInt32 value) { slot(this).add(slot(value).all()); }
    public void insertValue(int index, int value) { slot(this).insert(index, value); }
    public void insertValue(int index, SFInt32 value) { slot(this).insert(index, slot(value).all()); }
    public void insertValue(int index, ConstSFInt32 value) { slot(this).insert(index, slot(value).all()); }
    public void delete(int index) { slot(this).delete(index); }
    public void clear() { slot(this).set(); }
}
