package vrml.field;

import static vrml.ApiAdapter.slot;

import vrml.ConstField;

public class ConstSFString extends ConstField {
    ConstSFString() {}
    public ConstSFString(String value) { slot(this).set(value); }

    public String getValue() { return slot(this).part(0); }
    public String toString() { return slot(this).toString(); }
}
