package vrml.field;

import static vrml.ApiAdapter.slot;

import vrml.Field;

public class SFString extends Field {
    public SFString() {}
    public SFString(String value) { slot(this).set(value); }

    public String getValue() { return slot(this).part(0); }
    public String toString() { return slot(this).toString(); }

    public void setValue(String value) { slot(this).set(value); }
    public void setValue(SFString other) { slot(this).set(slot(other).all()); }
    public void setValue(ConstSFString other) { slot(this).set(slot(other).all()); }
}
