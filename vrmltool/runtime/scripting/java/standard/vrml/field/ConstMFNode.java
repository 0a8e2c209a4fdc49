package vrml.field;

import static vrml.ApiAdapter.slot;
import static vrmltool.Slot.fill;

import vrml.BaseNode;
import vrml.ConstMField;

public class ConstMFNode extends ConstMField {
    ConstMFNode() {}
    public ConstMFNode(BaseNode[] values) { slot(this).setFrom(values, values.length); }
    public ConstMFNode(int size, BaseNode[] values) { slot(this).setFrom(values, size); }

    public int getSize() { return slot(this).size(); }
    public void getValue(BaseNode[] values) { fill(values, slot(this).all()); }
    public BaseNode get1Value(int index) { return (BaseNode) slot(this).element(index)[0]; }
    public String toString() { return slot(this).toString(); }
}
