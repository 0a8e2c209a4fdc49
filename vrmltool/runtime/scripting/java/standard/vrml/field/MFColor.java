package vrml.field;

import static vrml.ApiAdapter.slot;
import static vrmltool.Slot.fill;

import vrml.MField;

public class MFColor extends MField {
    public MFColor() {}
    public MFColor(float[] values) { slot(this).setFrom(values, values.length); }
    public MFColor(int size, float[] values) { slot(this).setFrom(values, size); }
    public MFColor(float[][] rows) { slot(this).setRows(rows); }

    public int getSize() { return slot(this).size(); }
    public void getValue(float[] values) { fill(values, slot(this).all()); }
    public void getValue(float[][] rows) { slot(this).fillRows(rows); }
    public void get1Value(int index, float[] values) { fill(values, slot(this).element(index)); }
    public void get1Value(int index, SFColor into) { slot(into).set(slot(this).element(index)); }
    public String toString() { return slot(this).toString(); }

    public void setValue(float[] values) { slot(this).setFrom(values, values.length); }
    public void setValue(int size, float[] values) { slot(this).setFrom(values, size); }
    public void setValue(float[][] rows) { slot(this).setRows(rows); }
    public void setValue(MFColor other) { slot(this).set(slot(other).all()); }
    public void setValue(ConstMFColor other) { slot(this).set(slot(other).all()); }

    public void set1Value(int index, float red, float green, float blue) { slot(this).put(index, red, green, blue); }
    public void set1Value(int index, SFColor value) { slot(this).put(index, slot(value).all()); }
    public void set1Value(int index, ConstSFColor value) { slot(this).put(index, slot(value).all()); }
    public void addValue(float red, float green, float blue) { slot(this).add(red, green, blue); }
    public void addValue(SFColor value) { slot(this).add(slot(value).all()); }
    public void addValue(ConstSFColor value) { slot(this).add(slot(value).all()); }
    public void insertValue(int index, float red, float green, float blue) {
        slot(this).insert(index, red, green, blue);
    }
    public void insertValue(int index, SFColor value) { slot(this).insert(index, slot(value).all()); }
    public void insertValue(int index, ConstSFColor value) { slot(this).insert(index, slot(value).all()); }
    public void delete(int index) { slot(this).delete(index); }
    public void clear() { slot(this).set(); }
}
