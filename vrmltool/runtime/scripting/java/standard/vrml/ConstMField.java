package vrml;

public abstract class ConstMField extends ConstField {
    public abstract int getSize();
}
