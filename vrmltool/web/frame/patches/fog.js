import { start } from "../navigation/state.js";
import { X3D } from "../x3d.js";
import { override } from "./override.js";

const NO_FOG = 0;

// A framed world may have to be seen from so far back that there would be little but fog. `render` then leaves it out.
override(X3D.Fog.prototype, "getFogType", (getFogType) => (start.hidesFog ? NO_FOG : getFogType()));
