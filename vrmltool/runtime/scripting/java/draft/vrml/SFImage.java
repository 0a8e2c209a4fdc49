package vrml;

import vrmltool.Slot;

public class SFImage extends Field {
    SFImage(Slot slot) { super(slot); }
    public SFImage() { this(new Slot("SFImage")); }
    public SFImage(int width, int height, int components, byte[] pixels) {
        this(); setValue(width, height, components, pixels);
    }

    public int getWidth() { return slot.part(0); }
    public int getHeight() { return slot.part(1); }
    public int getComponents() { return slot.part(2); }
    public byte[] getValue() { return slot.fillPixels(new byte[getWidth() * getHeight() * getComponents()]); }
    public void setValue(int width, int height, int components, byte[] pixels) {
        slot.setImage(width, height, components, pixels);
    }
    public void setValue(ConstSFImage other) { slot.set(other.slot.all()); }
}
