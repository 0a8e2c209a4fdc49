package vrml.field;

import static vrml.ApiAdapter.slot;

import vrml.Field;

public class SFFloat extends Field {
    public SFFloat() {}
    public SFFloat(float value) { slot(this).set(value); }

    public float getValue() { return slot(this).part(0); }
    public String toString() { return slot(this).toString(); }

    public void setValue(float value) { slot(this).set(value); }
    public void setValue(SFFloat other) { slot(this).set(slot(other).all()); }
    public void setValue(ConstSFFloat other) { slot(this).set(slot(other).all()); }
}
