package vrml.field;

import static vrml.ApiAdapter.slot;
import static vrmltool.Slot.fill;

import vrml.MField;

public class MFString extends MField {
    public MFString() {}
    public MFString(String[] values) { slot(this).setFrom(values, values.length); }
    public MFString(int size, String[] values) { slot(this).setFrom(values, size); }

    public int getSize() { return slot(this).size(); }
    public void getValue(String[] values) { fill(values, slot(this).all()); }
    public String get1Value(int index) { return (String) slot(this).element(index)[0]; }
    public String toString() { return slot(this).toString(); }

    public void setValue(String[] values) { slot(this).setFrom(values, values.length); }
    public void setValue(int size, String[] values) { slot(this).setFrom(values, size); }
    public void setValue(MFString other) { slot(this).set(slot(other).all()); }
    public void setValue(ConstMFString other) { slot(this).set(slot(other).all()); }

    public void set1Value(int index, String value) { slot(this).put(index, value); }
    public void set1Value(int index, SFString value) { slot(this).put(index, slot(value).all()); }
    public void set1Value(int index, ConstSFString value) { slot(this).put(index, slot(value).all()); }
    public void addValue(String value) { slot(this).add(value); }
    public void addValue(SFString value) { slot(this).add(slot(value).all()); }
    public void addValue(ConstSFString value) { slot(this).add(slot(value).all()); }
    public void insertValue(int index, String value) { slot(this).insert(index, value); }
    public void insertValue(int index, SFString value) { slot(this).insert(index, slot(value).all()); }
    public void insertValue(int index, ConstSFString value) { slot(this).insert(index, slot(value).all()); }
    public void delete(int index) { slot(this).delete(index); }
    public void clear() { slot(this).set(); }
}
