package vrml;

import vrmltool.Slot;

public class ConstSFImage extends ConstField {
    ConstSFImage(Slot slot) { super(slot); }

    public int getWidth() { return slot.part(0); }
    public int getHeight() { return slot.part(1); }
    public int getComponents() { return slot.part(2); }
    public byte[] getValue() { return slot.fillPixels(new byte[getWidth() * getHeight() * getComponents()]); }
}
