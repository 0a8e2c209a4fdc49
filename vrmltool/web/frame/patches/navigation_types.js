// X_ITE takes a navigation type that it does not know for EXAMINE, which then leaves no way to walk. It also knows
// types for which the page has no controls.

import { modesOf } from "../navigation/types.js";
import { X3D } from "../x3d.js";
import { override } from "./override.js";

override(X3D.NavigationInfo.prototype, "set_type__", function () {
  const { first, allowed } = modesOf(this._type);
  this._viewer = first ?? "EXAMINE";
  this._availableViewers = new X3D.MFString(...allowed);
});
