package vrml.field;

import static vrml.ApiAdapter.slot;
import static vrmltool.Slot.fill;

import vrml.BaseNode;
import vrml.MField;

public class MFNode extends MField {
    public MFNode() {}
    public MFNode(BaseNode[] values) { slot(this).setFrom(values, values.length); }
    public MFNode(int size, BaseNode[] values) { slot(this).setFrom(values, size); }

    public int getSize() { return slot(this).size(); }
    public void getValue(BaseNode[] values) { fill(values, slot(this).all()); }
    public BaseNode get1Value(int index) { return (BaseNode) slot(this).element(index)[0]; }
    public String toString() { return slot(this).toString(); }

    public void setValue(BaseNode[] values) { slot(this).setFrom(values, values.length); }
    public void setValue(int size, BaseNode[] values) { slot(this).setFrom(values, size); }
    public void setValue(MFNode other) { slot(this).set(slot(other).all()); }
    public void setValue(ConstMFNode other) { slot(this).set(slot(other).all()); }

    public void set1Value(int index, BaseNode value) { slot(this).put(index, value); }
    public void set1Value(int index, SFNode value) { slot(this).put(index, slot(value).all()); }
    public void set1Value(int index, ConstSFNode value) { slot(this).put(index, slot(value).all()); }
    public void addValue(BaseNode value) { slot(this).add(value); }
    public void addValue(SFNode value) { slot(this).add(slot(value).all()); }
    public void addValue(ConstSFNode value) { slot(this).add(slot(value).all()); }
    public void insertValue(int index, BaseNode value) { slot(this).insert(index, value); }
    public void insertValue(int index, SFNode value) { slot(this).insert(index, slot(value).all()); }
    public void insertValue(int index, ConstSFNode value) { slot(this).insert(index, slot(value).all()); }
    public void delete(int index) { slot(this).delete(index); }
    public void clear() { slot(this).set(); }
}
