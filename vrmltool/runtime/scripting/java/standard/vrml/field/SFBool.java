package vrml.field;

import static vrml.ApiAdapter.slot;

import vrml.Field;

public class SFBool extends Field {
    public SFBool() {}
    public SFBool(boolean value) { slot(this).set(value); }

    public boolean getValue() { return slot(this).part(0); }
    public String toString() { return slot(this).toString(); }

    public void setValue(boolean value) { slot(this).set(value); }
    public void setValue(SFBool other) { slot(this).set(slot(other).all()); }
    public void setValue(ConstSFBool other) { slot(this).set(slot(other).all()); }
}
