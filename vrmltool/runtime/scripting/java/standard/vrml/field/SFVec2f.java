package vrml.field;

import static vrml.ApiAdapter.slot;
import static vrmltool.Slot.fill;

import vrml.Field;

public class SFVec2f extends Field {
    public SFVec2f() {}
    public SFVec2f(float x, float y) { slot(this).set(x, y); }

    public void getValue(float[] values) { fill(values, slot(this).all()); }
    public float getX() { return slot(this).part(0); }
    public float getY() { return slot(this).part(1); }
    public String toString() { return slot(this).toString(); }

    public void setValue(float x, float y) { slot(this).set(x, y); }
    public void setValue(float[] values) { slot(this).setFrom(values, values.length); }
    public void setValue(SFVec2f other) { slot(this).set(slot(other).all()); }
    public void setValue(ConstSFVec2f other) { slot(this).set(slot(other).all()); }
}
