import vrml.*;
import vrml.field.*;
import vrml.node.*;

public class SwingByRoutes extends Script {
    private SFInt32 clicks;
    private SFRotation rotation;
    private SFVec3f translation;

    public void initialize() {
        clicks = (SFInt32) getField("clicks");
        rotation = (SFRotation) getEventOut("rotation_changed");
        translation = (SFVec3f) getEventOut("translation_changed");
    }

    public void processEvent(Event event) {
        clicks.setValue(clicks.getValue() + 1);
        double angle = 0.1 * clicks.getValue();
        rotation.setValue(1, 0, 0, (float) angle);
        // The rotation alone takes the apex from (0, 1, 0) to (0, cos, sin). Move it back.
        translation.setValue(0, (float) (1 - Math.cos(angle)), (float) -Math.sin(angle));
    }
}
