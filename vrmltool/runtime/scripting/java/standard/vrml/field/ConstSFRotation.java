package vrml.field;

import static vrml.ApiAdapter.slot;
import static vrmltool.Slot.fill;

import vrml.ConstField;

public class ConstSFRotation extends ConstField {
    ConstSFRotation() {}
    public ConstSFRotation(float axisX, float axisY, float axisZ, float angle) {
        slot(this).set(axisX, axisY, axisZ, angle);
    }

    public void getValue(float[] values) { fill(values, slot(this).all()); }
    public String toString() { return slot(this).toString(); }
}
