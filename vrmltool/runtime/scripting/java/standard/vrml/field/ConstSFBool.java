package vrml.field;

import static vrml.ApiAdapter.slot;

import vrml.ConstField;

public class ConstSFBool extends ConstField {
    ConstSFBool() {}
    public ConstSFBool(boolean value) { slot(this).set(value); }

    public boolean getValue() { return slot(this).part(0); }
    public String toString() { return slot(this).toString(); }
}
