import vrml.*;

class ImageMap extends Script {
    private final SFString address = (SFString) getField("address");
    private final SFString frame = (SFString) getField("frame");
    private float[] place = {0, 0};

    public void pointAt(ConstSFVec2f textureCoordinates, SFTime time) {
        place = textureCoordinates.getValue();
    }

    public void follow(ConstSFTime touchTime, SFTime time) {
        Browser.loadURL(String.format("%s?%.2f,%.2f target=%s", address.getValue(), place[0], place[1], frame.getValue()));
    }
}
