// How visitors stand in the world. A room's headings, and avatars' own files, are for a world in metres with +Y up.

import { activeLayer } from "../browser.js";
import { start } from "../navigation/state.js";
import { verticalOf } from "../navigation/vertical.js";
import { firstBindable } from "../navigation/wrapped.js";
import { Rotation4, Vector3 } from "../x3d.js";

const NEARLY_ONE = 0.99;
const AXES = [Vector3.Y_AXIS, Vector3.Z_AXIS, Vector3.X_AXIS].flatMap((axis) => [axis, axis.copy().negate()]);

let known = null;

/** All visitors have to agree, so the world's first Viewpoint decides, and not the one that this visitor has bound. */
function findUp() {
  if (start.isUpStated) return new Vector3(...start.up);
  const viewpoint = firstBindable("Viewpoint") ?? activeLayer().defaultViewpoint;
  const up = viewpoint.getModelMatrix().multDirMatrix(verticalOf(viewpoint).copy()).normalize();
  // A vertical that follows no axis is only that of a tilted camera.
  return AXES.find((axis) => axis.dot(up) > NEARLY_ONE) ?? Vector3.Y_AXIS;
}

/**
 * The world's vertical `up`, the `rotation` that takes +Y there, and the length of a `metre` in the world's units.
 * The caller must not change them.
 */
export function upright() {
  if (known?.start !== start) {
    const up = findUp();
    known = { start, up, rotation: new Rotation4(Vector3.Y_AXIS, up), metre: start.avatarScale ?? 1 };
  }
  return known;
}

/** The angle about the vertical by which a camera has turned. */
export function headingOf(orientation) {
  const right = orientation.multVecRot(new Vector3(1, 0, 0));
  upright().rotation.copy().inverse().multVecRot(right);
  return Math.atan2(-right.z, right.x);
}

/** The orientation of a level camera that has a heading. */
export function orientationOf(heading) {
  return new Rotation4(0, 1, 0, heading).multRight(upright().rotation);
}

/** A position of the world, in metres and with +Y up. */
export function toUpright(position) {
  const { rotation, metre } = upright();
  return rotation.copy().inverse().multVecRot(new Vector3(...position)).divide(metre);
}

/** This is the inverse of `toUpright`. */
export function toWorld(position) {
  const { rotation, metre } = upright();
  return rotation.multVecRot(position.copy()).multiply(metre);
}
