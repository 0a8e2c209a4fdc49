// Two steps that X_ITE takes for each vertex of a mesh, with the same results in less time.
// These methods are called too often to go through `override`.

import { X3D } from "../x3d.js";

// X_ITE reads each index through the field's proxy, which turns the place into a string and back.
X3D.IndexedFaceSet.prototype.getNormalPerVertexIndex = function (place) {
  const field = place < this._normalIndex.length ? this._normalIndex : this._coordIndex;
  return field.getValue()[place];
};

// A geometry collects its numbers in arrays, and copies them for WebGL. X_ITE does that through an iterator.
const geometryArray = Object.getPrototypeOf(X3D.X3DGeometryNode.createArray());
geometryArray.floats = new Float32Array();

geometryArray.getValue = function () {
  return this.floats;
};

/** @this {number[] & {floats: Float32Array}} */
geometryArray.shrinkToFit = function () {
  if (this.floats.length !== this.length) this.floats = new Float32Array(this.length);
  const { floats } = this;
  for (let at = 0; at < floats.length; at += 1) floats[at] = this[at];
  return floats;
};
