package vrml.field;

import static vrml.ApiAdapter.slot;
import static vrmltool.Slot.fill;

import vrml.MField;

public class MFVec3f extends MField {
    public MFVec3f() {}
    public MFVec3f(float[] values) { slot(this).setFrom(values, values.length); }
    public MFVec3f(int size, float[] values) { slot(this).setFrom(values, size); }
    public MFVec3f(float[][] rows) { slot(this).setRows(rows); }

    public int getSize() { return slot(this).size(); }
    public void getValue(float[] values) { fill(values, slot(this).all()); }
    public void getValue(float[][] rows) { slot(this).fillRows(rows); }
    public void get1Value(int index, float[] values) { fill(values, slot(this).element(index)); }
    public void get1Value(int index, SFVec3f into) { slot(into).set(slot(this).element(index)); }
    public String toString() { return slot(this).toString(); }

    public void setValue(float[] values) { slot(this).setFrom(values, values.length); }
    public void setValue(int size, float[] values) { slot(this).setFrom(values, size); }
    public void setValue(float[][] rows) { slot(this).setRows(rows); }
    public void setValue(MFVec3f other) { slot(this).set(slot(other).all()); }
    public void setValue(ConstMFVec3f other) { slot(this).set(slot(other).all()); }

    public void set1Value(int index, float x, float y, float z) { slot(this).put(index, x, y, z); }
    public void set1Value(int index, SFVec3f value) { slot(this).put(index, slot(value).all()); }
    public void set1Value(int index, ConstSFVec3f value) { slot(this).put(index, slot(value).all()); }
    public void addValue(float x, float y, float z) { slot(this).add(x, y, z); }
    public void addValue(SFVec3f value) { slot(this).add(slot(value).all()); }
    public void addValue(ConstSFVec3f value) { slot(this).add(slot(value).all()); }
    public void insertValue(int index, float x, float y, float z) { slot(this).insert(index, x, y, z); }
    public void insertValue(int index, SFVec3f value) { slot(this).insert(index, slot(value).all()); }
    public void insertValue(int index, ConstSFVec3f value) { slot(this).insert(index, slot(value).all()); }
    public void delete(int index) { slot(this).delete(index); }
    public void clear() { slot(this).set(); }
}
