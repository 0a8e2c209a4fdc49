package vrml.field;

import static vrml.ApiAdapter.slot;
import static vrmltool.Slot.fill;

import vrml.MField;

public class MFVec2f extends MField {
    public MFVec2f() {}
    public MFVec2f(float[] values) { slot(this).setFrom(values, values.length); }
    public MFVec2f(int size, float[] values) { slot(this).setFrom(values, size); }
    public MFVec2f(float[][] rows) { slot(this).setRows(rows); }

    public int getSize() { return slot(this).size(); }
    public void getValue(float[] values) { fill(values, slot(this).all()); }
    public void getValue(float[][] rows) { slot(this).fillRows(rows); }
    public void get1Value(int index, float[] values) { fill(values, slot(this).element(index)); }
    public void get1Value(int index, SFVec2f into) { slot(into).set(slot(this).element(index)); }
    public String toString() { return slot(this).toString(); }

    public void setValue(float[] values) { slot(this).setFrom(values, values.length); }
    public void setValue(int size, float[] values) { slot(this).setFrom(values, size); }
    public void setValue(float[][] rows) { slot(this).setRows(rows); }
    public void setValue(MFVec2f other) { slot(this).set(slot(other).all()); }
    public void setValue(ConstMFVec2f other) { slot(this).set(slot(other).all()); }

    public void set1Value(int index, float x, float y) { slot(this).put(index, x, y); }
    public void set1Value(int index, SFVec2f value) { slot(this).put(index, slot(value).all()); }
    public void set1Value(int index, ConstSFVec2f value) { slot(this).put(index, slot(value).all()); }
    public void addValue(float x, float y) { slot(this).add(x, y); }
    public void addValue(SFVec2f value) { slot(this).add(slot(value).all()); }
    public void addValue(ConstSFVec2f value) { slot(this).add(slot(value).all()); }
    public void insertValue(int index, float x, float y) { slot(this).insert(index, x, y); }
    public void insertValue(int index, SFVec2f value) { slot(this).insert(index, slot(value).all()); }
    public void insertValue(int index, ConstSFVec2f value) { slot(this).insert(index, slot(value).all()); }
    public void delete(int index) { slot(this).delete(index); }
    public void clear() { slot(this).set(); }
}
