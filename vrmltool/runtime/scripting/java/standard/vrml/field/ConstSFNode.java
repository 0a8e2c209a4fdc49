package vrml.field;

import static vrml.ApiAdapter.slot;

import vrml.BaseNode;
import vrml.ConstField;

public class ConstSFNode extends ConstField {
    ConstSFNode() {}
    public ConstSFNode(BaseNode value) { slot(this).set(value); }

    public BaseNode getValue() { return slot(this).part(0); }
    public String toString() { return slot(this).toString(); }
}
