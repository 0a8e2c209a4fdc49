// Which way is up. The standard says +Y (6.29), but a model with Z up has to stay upright as the visitor moves.

import { Rotation4, Vector3 } from "../x3d.js";
import { isInWorld, start } from "./state.js";

const MOST_ROLL = Math.sin((20 * Math.PI) / 180); // A camera that is rolled by less only leans.
const ROUNDING = 0.02;
const AXES = [Vector3.Y_AXIS, Vector3.Z_AXIS, Vector3.X_AXIS].flatMap((axis) => [axis, axis.copy().negate()]);

const verticals = new WeakMap(); // A vertical is kept, so that it does not swing with an animated Viewpoint.

function isUpright(orientation, up, mostRoll) {
  const right = orientation.multVecRot(new Vector3(1, 0, 0));
  const top = orientation.multVecRot(new Vector3(0, 1, 0));
  return Math.abs(right.dot(up)) < mostRoll && top.dot(up) > -ROUNDING;
}

function findVertical(viewpoint) {
  const layer = viewpoint.getBrowser().getActiveLayer();
  const toLocal = new Rotation4();
  viewpoint.getModelMatrix().copy().inverse().get(null, toLocal);

  // 1. The world's own vertical will do if the camera is upright by it.
  const orientation = start.framed ? new Rotation4(...start.orientation).multRight(toLocal) : viewpoint.getOrientation();
  const up = new Vector3(...(start.up ?? Vector3.Y_AXIS));
  if (start.isUpStated || start.framed) toLocal.multVecRot(up);
  if (isUpright(orientation, up, MOST_ROLL)) return up;

  // 2. Where the author asks for walking, the ground stays below a tilted camera too.
  const types = layer.getNavigationInfo()._type;
  if (types.getModificationTime() >= 0 && types[0] === "WALK") return up;

  // 3. Any other camera has a vertical of its own.
  const top = orientation.multVecRot(new Vector3(0, 1, 0));
  const level = AXES.filter((axis) => isUpright(orientation, axis, ROUNDING));
  level.sort((first, second) => second.dot(top) - first.dot(top));
  return level[0] ?? top;
}

/** The direction that is up while a Viewpoint is bound, in that node's coordinates. The caller must not change it. */
export function verticalOf(viewpoint) {
  if (!isInWorld) return Vector3.Y_AXIS;
  if (verticals.get(viewpoint)?.start !== start) verticals.set(viewpoint, { start, up: findVertical(viewpoint) });
  return verticals.get(viewpoint).up;
}
