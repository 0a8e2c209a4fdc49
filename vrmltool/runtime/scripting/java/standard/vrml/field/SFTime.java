package vrml.field;

import static vrml.ApiAdapter.slot;

import vrml.Field;

public class SFTime extends Field {
    public SFTime() {}
    public SFTime(double value) { slot(this).set(value); }

    public double getValue() { return slot(this).part(0); }
    public String toString() { return slot(this).toString(); }

    public void setValue(double value) { slot(this).set(value); }
    public void setValue(SFTime other) { slot(this).set(slot(other).all()); }
    public void setValue(ConstSFTime other) { slot(this).set(slot(other).all()); }
}
