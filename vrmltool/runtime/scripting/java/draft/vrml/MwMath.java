package vrml;

/** Sony's helpers. A matrix is 3 by 3 and acts on columns. */
public class MwMath {
    public static float[] degreeToRad(float[] degree) {
        float[] radians = new float[degree.length];
        for (int at = 0; at < degree.length; at++) radians[at] = (float) Math.toRadians(degree[at]);
        return radians;
    }

    public static float[][] generateRotMatrix(float x, float y, float z, float angle) {
        float[][] matrix = new float[3][3];
        for (int column = 0; column < 3; column++) {
            float[] axis = new float[3];
            axis[column] = 1;
            float[] image = turned(axis, new float[] {x, y, z, angle});
            for (int row = 0; row < 3; row++) matrix[row][column] = image[row];
        }
        return matrix;
    }

    public static float[] multMatrixVec(float[][] matrix, float[] vector) {
        float[] product = new float[3];
        for (int row = 0; row < 3; row++) {
            for (int column = 0; column < 3; column++) product[row] += matrix[row][column] * vector[column];
        }
        return product;
    }

    static float[] turned(float[] vector, float[] rotation) {
        double[] q = quaternion(rotation);
        double[] inverse = {-q[0], -q[1], -q[2], q[3]};
        double[] result = product(product(q, new double[] {vector[0], vector[1], vector[2], 0}), inverse);
        return new float[] {(float) result[0], (float) result[1], (float) result[2]};
    }

    /** Return the rotation `first` followed by `second`. Turns about one axis add up, past a full circle too. */
    static float[] combined(float[] first, float[] second) {
        if (second[3] == 0) return first;
        if (first[0] == second[0] && first[1] == second[1] && first[2] == second[2]) {
            return new float[] {first[0], first[1], first[2], first[3] + second[3]};
        }
        double[] q = product(quaternion(second), quaternion(first));
        double length = length(q[0], q[1], q[2]);
        if (length == 0) return new float[] {0, 0, 1, 0};
        float angle = (float) (2 * StrictMath.atan2(length, q[3]));
        return new float[] {(float) (q[0] / length), (float) (q[1] / length), (float) (q[2] / length), angle};
    }

    private static double length(double x, double y, double z) {
        return Math.sqrt(x * x + y * y + z * z);
    }

    private static double[] quaternion(float[] rotation) {
        double length = length(rotation[0], rotation[1], rotation[2]);
        if (length == 0) return new double[] {0, 0, 0, 1};
        double half = rotation[3] / 2.0, scale = StrictMath.sin(half) / length;
        return new double[] {rotation[0] * scale, rotation[1] * scale, rotation[2] * scale, StrictMath.cos(half)};
    }

    private static double[] product(double[] a, double[] b) {
        return new double[] {
            a[3] * b[0] + a[0] * b[3] + a[1] * b[2] - a[2] * b[1],
            a[3] * b[1] + a[1] * b[3] + a[2] * b[0] - a[0] * b[2],
            a[3] * b[2] + a[2] * b[3] + a[0] * b[1] - a[1] * b[0],
            a[3] * b[3] - a[0] * b[0] - a[1] * b[1] - a[2] * b[2],
        };
    }
}
