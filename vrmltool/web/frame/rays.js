// Casting a ray into the scene as it is drawn. X_ITE itself picks only through the pixels of the picture.

import { Matrix4, Vector3, X3D } from "./x3d.js";

const BOX_MARGIN = 1e-6;

/** The standard node that a field's value stands for, or null for an EXTERNPROTO that is not loaded. */
function innerNode(value) {
  return value && X3D.X3DCast(X3D.X3DConstants.X3DNode, value);
}

function childAt(node, wanted) {
  return [...node._children].filter((_, index) => index === wanted);
}

function drawnChildren(node) {
  if (node instanceof X3D.Inline) return [...node.getInternalScene().rootNodes];
  if (node instanceof X3D.Switch) return childAt(node, node._whichChoice.getValue());
  if (node instanceof X3D.LOD) return childAt(node, Math.max(node._level_changed.getValue(), 0));
  if (node instanceof X3D.X3DGroupingNode) return [...node._children];
  return [];
}

/** Whether the segment from `start` along `direction`, up to the fraction `reach`, meets a box. */
function meetsBox(start, direction, reach, low, high) {
  let enter = 0;
  let leave = reach;
  for (const axis of "xyz") {
    const atLow = (low[axis] - BOX_MARGIN - start[axis]) / direction[axis];
    const atHigh = (high[axis] + BOX_MARGIN - start[axis]) / direction[axis];
    enter = Math.max(enter, Math.min(atLow, atHigh));
    leave = Math.min(leave, Math.max(atLow, atHigh));
  }
  return !(enter > leave); // A NaN counts as meeting the box.
}

/** The nearest triangle within `reach`, by the method of Möller and Trumbore. X_ITE keeps four numbers for a vertex. */
function nearestTriangle(geometry, start, direction, reach) {
  const numbers = geometry.getVertices().getValue();
  // The loop reuses these vectors, for speed.
  const corner = new Vector3();
  const firstEdge = new Vector3();
  const secondEdge = new Vector3();
  const across = new Vector3();
  const offset = new Vector3();
  let nearest = null;
  for (let at = 0; at + 11 < numbers.length; at += 12) {
    corner.set(numbers[at], numbers[at + 1], numbers[at + 2]);
    firstEdge.set(numbers[at + 4], numbers[at + 5], numbers[at + 6]).subtract(corner);
    secondEdge.set(numbers[at + 8], numbers[at + 9], numbers[at + 10]).subtract(corner);
    across.assign(direction).cross(secondEdge);
    const determinant = across.dot(firstEdge);
    offset.assign(start).subtract(corner);
    const u = offset.dot(across) / determinant;
    offset.cross(firstEdge);
    const v = offset.dot(direction) / determinant;
    const fraction = offset.dot(secondEdge) / determinant;
    if (u >= 0 && v >= 0 && u + v <= 1 && fraction >= 0 && fraction <= reach) {
      reach = fraction;
      nearest = { fraction, normal: firstEdge.copy().cross(secondEdge) };
    }
  }
  return nearest;
}

/** Where the segment between two points meets a Shape that is placed by `outerMatrix`, or null. */
function hitOnShape(shape, outerMatrix, from, to, reach) {
  const geometry = shape.getGeometry();
  const hasFaces = geometry?.geometryType >= 2;
  if (!hasFaces) return null;
  const matrix = geometry.getMatrix().copy().multRight(outerMatrix);
  const inverse = matrix.copy().inverse();
  const start = inverse.multVecMatrix(from.copy());
  const direction = inverse.multDirMatrix(to.copy().subtract(from));
  if (!meetsBox(start, direction, reach, geometry.getMin(), geometry.getMax())) return null;
  const triangle = nearestTriangle(geometry, start, direction, reach);
  if (!triangle) return null;
  const normal = inverse.multMatrixDir(triangle.normal).normalize();
  return { fraction: triangle.fraction, normal, matrix, geometry };
}

/**
 * The first surface between two points under some nodes, or null. It has the `point` and the `normal` in the
 * coordinates of those nodes, and the `path` of nodes down to its Shape with the `matrix` of that Shape.
 */
export function castRay(from, to, roots) {
  /** @type {Record<string, any> | null} */
  let nearest = null;

  function visit(value, outerMatrix, path) {
    const node = innerNode(value);
    if (!node || path.includes(value)) return;
    if (node instanceof X3D.X3DShapeNode) {
      const hit = hitOnShape(node, outerMatrix, from, to, nearest?.fraction ?? 1);
      if (hit) nearest = { ...hit, path: [...path, value] };
      return;
    }
    const transforms = node instanceof X3D.X3DGroupingNode && node.getMatrix;
    const matrix = transforms ? node.getMatrix().copy().multRight(outerMatrix) : outerMatrix;
    for (const child of drawnChildren(node)) visit(child, matrix, [...path, value]);
  }

  for (const root of roots) visit(root, new Matrix4(), []);
  if (!nearest) return null;
  return { ...nearest, point: from.copy().lerp(to, nearest.fraction) };
}
