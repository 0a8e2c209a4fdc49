package vrml.field;

import static vrml.ApiAdapter.slot;
import static vrmltool.Slot.fill;

import vrml.Field;

public class SFVec3f extends Field {
    public SFVec3f() {}
    public SFVec3f(float x, float y, float z) { slot(this).set(x, y, z); }

    public void getValue(float[] values) { fill(values, slot(this).all()); }
    public float getX() { return slot(this).part(0); }
    public float getY() { return slot(this).part(1); }
    public float getZ() { return slot(this).part(2); }
    public String toString() { return slot(this).toString(); }

    public void setValue(float x, float y, float z) { slot(this).set(x, y, z); }
    public void setValue(float[] values) { slot(this).setFrom(values, values.length); }
    public void setValue(SFVec3f other) { slot(this).set(slot(other).all()); }
    public void setValue(ConstSFVec3f other) { slot(this).set(slot(other).all()); }
}
