// An Extrusion has the planes and the texture coordinates of 6.18, as in model/geometry/spine.py and extrusion.py.
// X_ITE takes the bisector of a bend for its Y axis, turns that round after a sharp bend, and twists a straight spine
// by the rounding of its numbers. It also spreads a texture evenly over the points, however far apart they are.

import { Matrix4, Rotation4, Vector3, X3D } from "../x3d.js";
import { override } from "./override.js";

const STRAIGHT = 1e-5; // A bend with a smaller sine is only the rounding of the author's numbers.
const SAME = 1e-7; // Points coincide if they are nearer than this fraction of the curve's size.

const pointsOf = (field) => Array.from(field, (point) => point.getValue().copy());
const difference = (to, from) => to.copy().subtract(from);

/** The X, Y and Z axes at each point of a spine in which no point is repeated. */
function planesOf(spine, isClosed) {
  // 1. Find the vectors from each point to its two neighbours.
  const last = spine.length - 1;
  const before = spine.map((point, index) => difference(spine[index - 1] ?? spine[isClosed ? last - 1 : 0], point));
  const after = spine.map((point, index) => difference(spine[index + 1] ?? spine[isClosed ? 1 : last], point));

  // 2. Z is normal to the bend at each point. If the spine has no bend, one rotation gives all the planes.
  const bends = spine.map((_, index) => after[index].copy().normalize().cross(before[index].copy().normalize()));
  const isBend = (normal) => normal.norm() > STRAIGHT;
  if (!bends.some(isBend)) {
    const whole = difference(spine[last], spine[0]);
    const direction = !isClosed && whole.dot(after[0]) > 0 ? whole : after[0];
    const turn = last ? new Rotation4().setFromToVec(Vector3.Y_AXIS, direction) : new Rotation4();
    const axes = [Vector3.X_AXIS, Vector3.Y_AXIS, Vector3.Z_AXIS].map((axis) => turn.multVecRot(axis.copy()));
    return spine.map(() => axes);
  }

  // 3. Flip each Z that points away from the Z before it. A point without a bend takes the previous Z, or the first.
  let previous = bends.find(isBend);
  const zAxes = bends.map((normal) => {
    if (isBend(normal)) previous = normal.dot(previous) < -1e-12 ? normal.copy().negate() : normal;
    return previous;
  });
  if (isClosed) zAxes[last] = zAxes[0];

  // 4. Y runs along the spine, and X is normal to Y and Z.
  return zAxes.map((z, index) => {
    const along = difference(after[index], before[index]);
    const y = (along.norm() ? along : before[index].copy().negate()).normalize(); // The spine may turn straight back.
    const x = y.copy().cross(z).normalize();
    return [x, y, x.copy().cross(y)];
  });
}

override(X3D.Extrusion.prototype, "createRotations", function () {
  const spine = pointsOf(this._spine);
  const distinct = [];
  const owners = []; // Points that coincide share a plane.
  for (const point of spine) {
    if (!distinct.at(-1)?.equals(point)) distinct.push(point);
    owners.push(distinct.length - 1);
  }
  const size = spine.reduce((most, point) => Math.max(most, point.distance(spine[0])), 0);
  const isClosed = distinct.length > 2 && spine[0].distance(spine.at(-1)) <= SAME * size;
  const planes = planesOf(distinct, isClosed);
  return spine.map((point, index) => {
    const [x, y, z] = planes[owners[index]];
    return new Matrix4(...x, 0, ...y, 0, ...z, 0, ...point, 1);
  });
});

/** A function from the fraction of a curve's points to the fraction of its length. */
function byLength(field) {
  const points = pointsOf(field);
  const distances = [0];
  for (let index = 1; index < points.length; index += 1) {
    distances.push(distances.at(-1) + points[index].distance(points[index - 1]));
  }
  const length = distances.at(-1);
  return (fraction) => (length ? distances[Math.round(fraction * (points.length - 1))] / length : fraction);
}

// X_ITE smooths the normals when it has built the sides, and before it adds the caps.
override(X3D.Extrusion.prototype, "refineNormals", function (refineNormals, ...values) {
  const across = byLength(this._crossSection);
  const along = byLength(this._spine);
  const coordinates = this.getTexCoords();
  for (let at = 0; at < coordinates.length; at += 4) {
    coordinates[at] = across(coordinates[at]);
    coordinates[at + 1] = along(coordinates[at + 1]);
  }
  return refineNormals(...values);
});

// A cap is filled within its outline, whatever `convex` says (see faces.js).
override(X3D.Extrusion.prototype, "build", function (build) {
  this._convex.set(false);
  build();
});
