package vrml.field;

import static vrml.ApiAdapter.slot;
import static vrmltool.Slot.fill;

import vrml.ConstField;

public class ConstSFVec3f extends ConstField {
    ConstSFVec3f() {}
    public ConstSFVec3f(float x, float y, float z) { slot(this).set(x, y, z); }

    public void getValue(float[] values) { fill(values, slot(this).all()); }
    public float getX() { return slot(this).part(0); }
    public float getY() { return slot(this).part(1); }
    public float getZ() { return slot(this).part(2); }
    public String toString() { return slot(this).toString(); }
}
