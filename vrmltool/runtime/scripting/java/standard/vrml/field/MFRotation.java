package vrml.field;

import static vrml.ApiAdapter.slot;
import static vrmltool.Slot.fill;

import vrml.MField;

public class MFRotation extends MField {
    public MFRotation() {}
    public MFRotation(float[] values) { slot(this).setFrom(values, values.length); }
    public MFRotation(int size, float[] values) { slot(this).setFrom(values, size); }
    public MFRotation(float[][] rows) { slot(this).setRows(rows); }

    public int getSize() { return slot(this).size(); }
    public void getValue(float[] values) { fill(values, slot(this).all()); }
    public void getValue(float[][] rows) { slot(this).fillRows(rows); }
    public void get1Value(int index, float[] values) { fill(values, slot(this).element(index)); }
    public void get1Value(int index, SFRotation into) { slot(into).set(slot(this).element(index)); }
    public String toString() { return slot(this).toString(); }

    public void setValue(float[] values) { slot(this).setFrom(values, values.length); }
    public void setValue(int size, float[] values) { slot(this).setFrom(values, size); }
    public void setValue(float[][] rows) { slot(this).setRows(rows); }
    public void setValue(MFRotation other) { slot(this).set(slot(other).all()); }
    public void setValue(ConstMFRotation other) { slot(this).set(slot(other).all()); }

    public void set1Value(int index, float axisX, float axisY, float axisZ, float angle) {
        slot(this).put(index, axisX, axisY, axisZ, angle);
    }
    public void set1Value(int index, SFRotation value) { slot(this).put(index, slot(value).all()); }
    public void set1Value(int index, ConstSFRotation value) { slot(this).put(index, slot(value).all()); }
    public void addValue(float axisX, float axisY, float axisZ, float angle) {
        slot(this).add(axisX, axisY, axisZ, angle);
    }
    public void addValue(SFRotation value) { slot(this).add(slot(value).all()); }
    public void addValue(ConstSFRotation value) { slot(this).add(slot(value).all()); }
    public void insertValue(int index, float axisX, float axisY, float axisZ, float angle) {
        slot(this).insert(index, axisX, axisY, axisZ, angle);
    }
    public void insertValue(int index, SFRotation value) { slot(this).insert(index, slot(value).all()); }
    public void insertValue(int index, ConstSFRotation value) { slot(this).insert(index, slot(value).all()); }
    public void delete(int index) { slot(this).delete(index); }
    public void clear() { slot(this).set(); }
}
