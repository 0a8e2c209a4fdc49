package vrml.field;

import static vrml.ApiAdapter.slot;

import vrml.Field;

public class SFInt32 extends Field {
    public SFInt32() {}
    public SFInt32(int value) { slot(this).set(value); }

    public int getValue() { return slot(this).part(0); }
    public String toString() { return slot(this).toString(); }

    public void setValue(int value) { slot(this).set(value); }
    public void setValue(SFInt32 other) { slot(this).set(slot(other).all()); }
    public void setValue(ConstSFInt32 other) { slot(this).set(slot(other).all()); }
}
