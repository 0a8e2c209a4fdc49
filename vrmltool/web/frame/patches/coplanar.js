// Where two shapes lie in one plane, as a sign does on a wall, X_ITE shows the later. `render` shows the smaller
// (tools/render/plan/depth_bias.py), so the larger is drawn first here. That settles it where their depths come out equal.

import { X3D } from "../x3d.js";
import { override } from "./override.js";

const SIZES_PER_OCTAVE = 8; // Shapes of about one size keep the order of the scene.

function gradeOf({ shapeNode, modelViewMatrix: matrix }) {
  const { x, y, z } = shapeNode.getBBoxSize();
  const squaredScale = (at) => matrix[at] ** 2 + matrix[at + 1] ** 2 + matrix[at + 2] ** 2;
  const halfDiagonal = Math.sqrt(x * x * squaredScale(0) + y * y * squaredScale(4) + z * z * squaredScale(8)) / 2;
  return Math.floor(Math.log2(halfDiagonal || Number.MIN_VALUE) * SIZES_PER_OCTAVE + 0.37);
}

override(X3D.X3DLayerNode.prototype, "draw", function (draw) {
  // X_ITE keeps unused entries at the end of the list.
  const shapes = this.opaqueShapes.slice(0, this.numOpaqueShapes);
  for (const shape of shapes) shape.grade = gradeOf(shape);
  shapes.sort((first, second) => second.grade - first.grade);
  for (const [index, shape] of shapes.entries()) this.opaqueShapes[index] = shape;
  draw();
});
