// How X_ITE turns faces into triangles.

import { Vector3, X3D } from "../x3d.js";
import { override } from "./override.js";

const STRAIGHT = 1e-6; // A corner that turns back by less than this fraction of the face's area counts as straight.

/** Whether each corner turns the way that the face as a whole does. */
function isConvex(points) {
  const edges = points.map((point, index) => points[(index + 1) % points.length].copy().subtract(point));
  const normal = new Vector3();
  for (let index = 1; index < points.length - 1; index += 1) {
    normal.add(points[index].copy().subtract(points[0]).cross(edges[index]));
  }
  const least = -STRAIGHT * normal.dot(normal);
  const proper = edges.filter((edge) => edge.dot(edge) > 0);
  return proper.every((edge, index) => proper.at(index - 1).copy().cross(edge).dot(normal) >= least);
}

// Many files have concave faces and leave `convex` TRUE. X_ITE would draw each as a fan, which spills over its outline.
override(X3D.IndexedFaceSet.prototype, "triangulate", function (triangulate) {
  this.claimsConvex = this._convex.getValue();
  this._convex.set(false);
  const polygons = triangulate();
  this._convex.set(this.claimsConvex);
  return polygons;
});

override(X3D.IndexedFaceSet.prototype, "triangulatePolygon", function (fillOutline, corners, triangles) {
  const indices = this._coordIndex.getValue();
  const points = corners.map((corner) => this.getCoord().get1Point(indices[corner], new Vector3()));
  if (!this.claimsConvex || !isConvex(points)) fillOutline(corners, triangles);
  if (this.claimsConvex && !triangles.length) X3D.Triangle3.triangulateConvexPolygon(corners, triangles);
});

// X_ITE works out tangents whenever a shape is built or changes. Only a normal map needs them, and VRML97 has none.
override(X3D.X3DGeometryNode.prototype, "generateTangents", () => {});
