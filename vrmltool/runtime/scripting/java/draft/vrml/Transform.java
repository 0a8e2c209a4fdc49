package vrml;

import vrmltool.Slot;

/** Sony's view of a Transform node: `(Transform) field.getValue()`. Lines are in the node's own coordinates. */
public class Transform extends SceneNode {
    public static final int ABSOLUTE = 0, RELATIVE = 1;
    public static final int absolute = ABSOLUTE, relative = RELATIVE;

    Transform() {}

    private float[] floats(String name) {
        Object[] parts = slot(name).all();
        return Slot.fill(new float[parts.length], parts);
    }

    public float[] getTranslation() {
        return floats("translation");
    }

    public float[] getRotation() {
        return floats("rotation");
    }

    public void translate(float[] offset, int mode) {
        float[] from = mode == RELATIVE ? getTranslation() : new float[3];
        slot("translation").set(from[0] + offset[0], from[1] + offset[1], from[2] + offset[2]);
    }

    public void rotate(float[] rotation, int mode) {
        rotateAroundLine(rotation, new float[3], mode);
    }

    /** Set the rotation, or turn on from it, and move the node so that `point` stays where it is. */
    public void rotateAroundLine(float[] rotation, float[] point, int mode) {
        float[] before = getRotation();
        float[] after = mode == RELATIVE ? MwMath.combined(rotation, before) : rotation;
        float[] arm = scaledArm(point);
        float[] was = MwMath.turned(arm, before), is = MwMath.turned(arm, after);
        translate(new float[] {was[0] - is[0], was[1] - is[1], was[2] - is[2]}, RELATIVE);
        slot("rotation").setFrom(after, 4);
    }

    public void rotateDegree(float[] rotation, int mode) {
        rotate(inRadians(rotation), mode);
    }

    public void rotateAroundLineDegree(float[] rotation, float[] point, int mode) {
        rotateAroundLine(inRadians(rotation), point, mode);
    }

    /** Return the vector from the node's center to the point, as it is after scaling and before rotation. */
    private float[] scaledArm(float[] point) {
        float[] center = floats("center"), scale = floats("scale"), orientation = floats("scaleOrientation");
        float[] back = {orientation[0], orientation[1], orientation[2], -orientation[3]};
        float[] unscaled = {point[0] - center[0], point[1] - center[1], point[2] - center[2]};
        float[] arm = MwMath.turned(unscaled, back);
        return MwMath.turned(new float[] {arm[0] * scale[0], arm[1] * scale[1], arm[2] * scale[2]}, orientation);
    }

    private static float[] inRadians(float[] rotation) {
        return new float[] {rotation[0], rotation[1], rotation[2], (float) Math.toRadians(rotation[3])};
    }
}
