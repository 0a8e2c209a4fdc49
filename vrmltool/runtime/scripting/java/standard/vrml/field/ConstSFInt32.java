package vrml.field;

import static vrml.ApiAdapter.slot;

import vrml.ConstField;

public class ConstSFInt32 extends ConstField {
    ConstSFInt32() {}
    public ConstSFInt32(int value) { slot(this).set(value); }

    public int getValue() { return slot(this).part(0); }
    public String toString() { return slot(this).toString(); }
}
