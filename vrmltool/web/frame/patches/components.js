import { X3D } from "../x3d.js";
import { override } from "./override.js";

// The components that VRML97 needs have been evaluated, and no other can be had.
override(X3D.X3DBrowser.prototype, "loadComponents", async () => {});
