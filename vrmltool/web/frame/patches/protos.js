// The text that a Script gives to createVrmlFromString may use the PROTOs that the Script can see.

import { X3D } from "../x3d.js";
import { override } from "./override.js";

let callingContext = null;

// X_ITE parses the text in a new scene, which does not know where the call came from.
override(X3D.X3DBrowser.prototype, "createVrmlFromString", function (create, text) {
  const outer = callingContext;
  callingContext = this.currentScene;
  try {
    return create(text);
  } finally {
    callingContext = outer;
  }
});

// A PROTO that the text does not declare is looked for from the Script outwards, as far as the top of its file.
override(X3D.X3DExecutionContext.prototype, "createProto", function (create, name, setup) {
  let instance = create(name, setup);
  let context = callingContext;
  while (context && !instance) {
    const declaration = context.protos.get(name) ?? context.externprotos.get(name);
    instance = declaration?.createInstance(this, setup);
    context = context.isScene ? null : context.getExecutionContext();
  }
  return instance ?? null;
});
