package vrml.field;

import static vrml.ApiAdapter.slot;

import vrml.ConstField;

public class ConstSFFloat extends ConstField {
    ConstSFFloat() {}
    public ConstSFFloat(float value) { slot(this).set(value); }

    public float getValue() { return slot(this).part(0); }
    public String toString() { return slot(this).toString(); }
}
