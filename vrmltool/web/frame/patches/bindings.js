// Colours, normals and texture coordinates that are missing or too few, as in model/geometry/bindings.py. Exporters
// often write such lists. X_ITE would draw the shape black or white, or start again from the first value.

import { X3D } from "../x3d.js";
import { override } from "./override.js";

// A node with an empty list counts as no node.
for (const name of ["getColor", "getNormal", "getTexCoord"]) {
  override(X3D.IndexedFaceSet.prototype, name, (get) => {
    const node = get();
    return node?.length === 0 ? null : node;
  });
}

// The last value stands for those that are missing.
override(X3D.Color.prototype, "addColor", function (add, index, array) {
  add(Math.min(index, this.length - 1), array);
});

override(X3D.TextureCoordinate.prototype, "addPointToChannel", function (add, index, array) {
  add(Math.min(index, this.length - 1), array);
});

// So does the last index, and the index before a -1 that is out of place. Without indices, X_ITE's rule is right.
const INDEX_FIELDS = {
  getColorPerVertexIndex: "_colorIndex",
  getColorPerFaceIndex: "_colorIndex",
  getTexCoordPerVertexIndex: "_texCoordIndex",
};
for (const [name, fieldName] of Object.entries(INDEX_FIELDS)) {
  override(X3D.IndexedFaceSet.prototype, name, function (withoutIndices, place) {
    const count = this[fieldName].length;
    if (!count) return withoutIndices(place);
    const indices = this[fieldName].getValue();
    const index = Math.min(place, count - 1);
    return indices[index] < 0 ? Math.max(indices[index - 1] ?? 0, 0) : indices[index];
  });
}

let hasTooFewNormals = false;

override(X3D.Normal.prototype, "addVector", function (add, index, array) {
  if (index < 0 || index >= this.length) hasTooFewNormals = true;
  add(index, array);
});

const hasDirection = (normals, at) => normals[at] || normals[at + 1] || normals[at + 2];

function allHaveDirection(normals) {
  for (let at = 0; at < normals.length; at += 3) {
    if (!hasDirection(normals, at)) return false;
  }
  return true;
}

// A normal of length 0 is generated, and so are all if there are too few.
override(X3D.IndexedFaceSet.prototype, "build", function (build) {
  hasTooFewNormals = false;
  build();
  const normals = this.getNormals();
  if (!this.getNormal() || (!hasTooFewNormals && allHaveDirection(normals))) return;
  const given = hasTooFewNormals ? [] : Array.from(normals);
  normals.length = 0;
  this.generateNormals(this.triangulate());
  for (let at = 0; at < given.length; at += 3) {
    if (!hasDirection(given, at)) continue;
    for (const place of [at, at + 1, at + 2]) normals[place] = given[place];
  }
});
