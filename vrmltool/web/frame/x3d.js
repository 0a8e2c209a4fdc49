// Runs X_ITE's programs. The other modules take X_ITE from here, so that none of them runs before it.

import { setup } from "./channel.js";
import "./patches/window.js";

const evaluateGlobally = eval;
for (const program of setup.programs) evaluateGlobally(program);

export const X3D = window.X3D;
export const { Matrix4, Rotation4, Vector3 } = X3D;

/** The name of the browser's method that runs a cascade. */
export const PROCESS_EVENTS = Symbol.for("X_ITE.X3DRoutingContext.processEvents");
