import vrml.*;

class SwingAroundLine extends Script {
    private static final float[] STEP = {1, 0, 0, 0.1f};
    private static final float[] APEX = {0, 1, 0};

    private final Transform cone = (Transform) ((SFNode) getField("cone")).getValue();

    public void pressed(ConstSFBool isDown, SFTime time) {
        if (!isDown.getValue()) cone.rotateAroundLine(STEP, APEX, Transform.RELATIVE);
    }
}
