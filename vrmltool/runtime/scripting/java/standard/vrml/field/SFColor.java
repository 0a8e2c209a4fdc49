package vrml.field;

import static vrml.ApiAdapter.slot;
import static vrmltool.Slot.fill;

import vrml.Field;

public class SFColor extends Field {
    public SFColor() {}
    public SFColor(float red, float green, float blue) { slot(this).set(red, green, blue); }

    public void getValue(float[] values) { fill(values, slot(this).all()); }
    public float getRed() { return slot(this).part(0); }
    public float getGreen() { return slot(this).part(1); }
    public float getBlue() { return slot(this).part(2); }
    public String toString() { return slot(this).toString(); }

    public void setValue(float red, float green, float blue) { slot(this).set(red, green, blue); }
    public void setValue(float[] values) { slot(this).setFrom(values, values.length); }
    public void setValue(SFColor other) { slot(this).set(slot(other).all()); }
    public void setValue(ConstSFColor other) { slot(this).set(slot(other).all()); }
}
