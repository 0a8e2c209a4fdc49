package vrml.field;

import static vrml.ApiAdapter.slot;

import vrml.BaseNode;
import vrml.Field;

public class SFNode extends Field {
    public SFNode() {}
    public SFNode(BaseNode value) { slot(this).set(value); }

    public BaseNode getValue() { return slot(this).part(0); }
    public String toString() { return slot(this).toString(); }

    public void setValue(BaseNode value) { slot(this).set(value); }
    public void setValue(SFNode other) { slot(this).set(slot(other).all()); }
    public void setValue(ConstSFNode other) { slot(this).set(slot(other).all()); }
}
