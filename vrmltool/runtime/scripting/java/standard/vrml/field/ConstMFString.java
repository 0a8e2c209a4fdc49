package vrml.field;

import static vrml.ApiAdapter.slot;
import static vrmltool.Slot.fill;

import vrml.ConstMField;

public class ConstMFString extends ConstMField {
    ConstMFString() {}
    public ConstMFString(String[] values) { slot(this).setFrom(values, values.length); }
    public ConstMFString(int size, String[] values) { slot(this).setFrom(values, size); }

    public int getSize() { return slot(this).size(); }
    public void getValue(String[] values) { fill(values, slot(this).all()); }
    public String get1Value(int index) { return (String) slot(this).element(index)[0]; }
    public String toString() { return slot(this).toString(); }
}
