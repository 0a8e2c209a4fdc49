// Authors flatten a shape with a scale of 0 along one axis. X_ITE cannot light it then, so it keeps a trace of depth.

import { Vector3, X3D } from "../x3d.js";
import { override } from "./override.js";

const TRACE = 1e-5;

override(X3D.Transform.prototype, "setTransform", (setTransform, translation, rotation, scale, ...rest) => {
  const isFlat = !(scale.x && scale.y && scale.z) && [...scale].filter(Boolean).length === 2;
  const drawnScale = isFlat ? new Vector3(...[...scale].map((factor) => factor || TRACE * scale.norm())) : scale;
  setTransform(translation, rotation, drawnScale, ...rest);
});
