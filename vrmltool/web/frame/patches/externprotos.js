// Where an EXTERNPROTO gives a field another type than its PROTO does, the PROTO's field counts, with its default value.
// X_ITE would hand the PROTO's body a value of the wrong type.

import { X3D } from "../x3d.js";
import { override } from "./override.js";

override(X3D.X3DPrototypeInstance.prototype, "realize", function (realize) {
  const declaration = this.getProtoNode();
  const definition = declaration.isExternProto && declaration.getProtoDeclaration();
  for (const field of definition ? definition.getUserDefinedFields() : []) {
    const name = field.getName();
    const declared = this.getPredefinedFields().get(name);
    if (!declared || declared.getType() === field.getType()) continue;
    this.removePredefinedField(name);
    this.addPredefinedField(definition.getFieldDefinitions().get(name));
  }
  realize();
});
