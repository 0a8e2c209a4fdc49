package vrml.field;

import static vrml.ApiAdapter.slot;

import vrml.ConstField;

public class ConstSFTime extends ConstField {
    ConstSFTime() {}
    public ConstSFTime(double value) { slot(this).set(value); }

    public double getValue() { return slot(this).part(0); }
    public String toString() { return slot(this).toString(); }
}
