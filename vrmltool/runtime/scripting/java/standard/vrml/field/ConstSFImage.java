package vrml.field;

import static vrml.ApiAdapter.slot;

import vrml.ConstField;

public class ConstSFImage extends ConstField {
    ConstSFImage() {}
    public ConstSFImage(int width, int height, int components, byte[] pixels) {
        slot(this).setImage(width, height, components, pixels);
    }

    public int getWidth() { return slot(this).part(0); }
    public int getHeight() { return slot(this).part(1); }
    public int getComponents() { return slot(this).part(2); }
    public void getPixels(byte[] pixels) { slot(this).fillPixels(pixels); }
    public String toString() { return slot(this).toString(); }
}
