package vrml.field;

import static vrml.ApiAdapter.slot;

import vrml.Field;

public class SFImage extends Field {
    public SFImage() {}
    public SFImage(int width, int height, int components, byte[] pixels) {
        slot(this).setImage(width, height, components, pixels);
    }

    public int getWidth() { return slot(this).part(0); }
    public int getHeight() { return slot(this).part(1); }
    public int getComponents() { return slot(this).part(2); }
    public void getPixels(byte[] pixels) { slot(this).fillPixels(pixels); }
    public String toString() { return slot(this).toString(); }

    public void setValue(int width, int height, int components, byte[] pixels) {
        slot(this).setImage(width, height, components, pixels);
    }
    public void setValue(SFImage other) { slot(this).set(slot(other).all()); }
    public void setValue(ConstSFImage other) { slot(this).set(slot(other).all()); }
}
