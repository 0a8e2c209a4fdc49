package vrml.field;

import static vrml.ApiAdapter.slot;
import static vrmltool.Slot.fill;

import vrml.Field;

public class SFRotation extends Field {
    public SFRotation() {}
    public SFRotation(float axisX, float axisY, float axisZ, float angle) {
        slot(this).set(axisX, axisY, axisZ, angle);
    }

    public void getValue(float[] values) { fill(values, slot(this).all()); }
    public String toString() { return slot(this).toString(); }

    public void setValue(float axisX, float axisY, float axisZ, float angle) {
        slot(this).set(axisX, axisY, axisZ, angle);
    }
    public void setValue(float[] values) { slot(this).setFrom(values, values.length); }
    public void setValue(SFRotation other) { slot(this).set(slot(other).all()); }
    public void setValue(ConstSFRotation other) { slot(this).set(slot(other).all()); }
}
