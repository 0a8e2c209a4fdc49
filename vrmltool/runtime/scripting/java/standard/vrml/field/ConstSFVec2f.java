package vrml.field;

import static vrml.ApiAdapter.slot;
import static vrmltool.Slot.fill;

import vrml.ConstField;

public class ConstSFVec2f extends ConstField {
    ConstSFVec2f() {}
    public ConstSFVec2f(float x, float y) { slot(this).set(x, y); }

    public void getValue(float[] values) { fill(values, slot(this).all()); }
    public float getX() { return slot(this).part(0); }
    public float getY() { return slot(this).part(1); }
    public String toString() { return slot(this).toString(); }
}
