import { STANDARD_TYPES } from "../scripts/bindings.js";
import { X3D } from "../x3d.js";
import { override } from "./override.js";

// The components that VRML97 needs have been evaluated, and no other can be had.
override(X3D.X3DBrowser.prototype, "loadComponents", async () => {});

// A `data:` URL can hold X3D, which `upgrade` has never seen. Its shaders and other further nodes count as unknown.
// X_ITE's parsers ask for a node with `setup` false, and take null to mean that there is no such type.
override(X3D.X3DExecutionContext.prototype, "createNode", (create, typeName, setup) => {
  const isForeign = setup === false && !Object.hasOwn(STANDARD_TYPES, typeName);
  return isForeign ? null : create(typeName, setup);
});
