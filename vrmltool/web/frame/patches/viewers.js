// X_ITE takes +Y for up in every world, and turns the camera to suit.

import { start } from "../navigation/state.js";
import { verticalOf } from "../navigation/vertical.js";
import { Rotation4, Vector3, X3D } from "../x3d.js";
import { override } from "./override.js";

const NEARLY_ONE = 0.999;
const Y_TO_Z = new Rotation4(1, 0, 0, Math.PI / 2);

// Turning, walking, falling and colliding all ask the bound Viewpoint for the vertical.
override(X3D.Viewpoint.prototype, "getUpVector", function () {
  return verticalOf(this);
});

// The examiner levels each Viewpoint as it is bound, by turning it through no angle. Only a real turn may level it.
override(X3D.ExamineViewer.prototype, "getOrientationOffset", (turnedOffset, roll, rotation, offset) => {
  const isNoTurn = roll === Rotation4.IDENTITY && rotation === Rotation4.IDENTITY;
  return isNoTurn ? offset.copy() : turnedOffset(roll, rotation, offset);
});

// With `up = "z"` the zenith goes to Z as in `render`, unless the author has turned the Background.
override(X3D.Background.prototype, "traverse", function (traverse, type, renderer) {
  const matrices = renderer.getModelViewMatrix();
  const turns = start.isUpStated && type === X3D.TraverseType.CAMERA;
  if (!turns || matrices.get().multDirMatrix(new Vector3(0, 1, 0)).normalize().y < NEARLY_ONE) {
    traverse(type, renderer);
    return;
  }
  const turned = matrices.get().copy().multRight(new X3D.Matrix4().rotate(Y_TO_Z));
  matrices.push(turned);
  traverse(type, renderer);
  matrices.pop();
});
