// Where X_ITE's parser is stricter than our own. `upgrade` leaves a fault that has no evident repair.

import { X3D } from "../x3d.js";
import { override } from "./override.js";

const ROUTE = /(?:[\s,]|#.*)*ROUTE\s+[^\s.]+\s*\.\s*\S+\s+TO\s+[^\s.]+\s*\.\s*[^\s,\]}]+/y;
const LINE_COMMENT = /#[^\r\n]*/y;
const CONTACT_MATRIX = /[SM]FMatrix\b/y;

// A faulty ROUTE does nothing, and the rest of the file is still read.
override(X3D.VRMLParser.prototype, "routeStatement", function (parse) {
  const start = this.lastIndex;
  try {
    return parse();
  } catch (error) {
    ROUTE.lastIndex = start;
    if (!ROUTE.test(this.input)) throw error;
    this.lastIndex = ROUTE.lastIndex;
    return true;
  }
});

for (const method of ["nodeBodyElement", "scriptBodyElement"]) {
  // A faulty IS does nothing, and the rest of the file is still read.
  override(X3D.VRMLParser.prototype, method, function (parse, node) {
    try {
      return parse(node);
    } catch (error) {
      if (/as an IS mapping|have different types/.test(error.message)) return true;
      if (/IS statement outside PROTO/.test(error.message)) return this.Id();
      throw error;
    }
  });
}

// Only X3D has comments from #/* to */#. In VRML97 the lines between them are part of the world.
override(X3D.VRMLParser.prototype, "comment", function (parse) {
  LINE_COMMENT.lastIndex = this.lastIndex;
  if (this.input.startsWith("#X3D") || !LINE_COMMENT.test(this.input)) return parse();
  this.lastIndex = LINE_COMMENT.lastIndex;
  return true;
});

// The value of an unknown field may be a bare word.
override(X3D.VRMLParser.prototype, "sfunknownValue", function (parse) {
  const start = this.lastIndex;
  if (parse()) return true;
  this.lastIndex = start;
  return this.Id();
});

// Contact's matrix fields have another name in X3D.
override(X3D.VRMLParser.prototype, "fieldType", function (parse) {
  if (parse()) return true;
  CONTACT_MATRIX.lastIndex = this.lastIndex;
  const found = CONTACT_MATRIX.exec(this.input);
  if (!found) return false;
  this.lastIndex = CONTACT_MATRIX.lastIndex;
  this.result = [`${found[0]}4f`];
  return true;
});
