// X_ITE drops a walker to the ground as soon as a Viewpoint is bound, so nobody sees a view from above as its author
// set it up. Here the visitor stays at the Viewpoint, as in `render` and `trace`, until their first step.

import { browser } from "../browser.js";
import { hasWalked, setWalked } from "../navigation/state.js";
import { X3D } from "../x3d.js";
import { override } from "./override.js";

// Each step, by pointer or by key, is first tested against obstacles.
override(X3D.Layer.prototype, "constrainTranslation", (constrain, translation, ...options) => {
  if (translation.norm() > 0) setWalked(true);
  return constrain(translation, ...options);
});

// The list of viewpoints and its keys come here. A world that binds a Viewpoint itself may mean the walker to fall.
override(browser, "bindViewpoint", (bind, ...values) => {
  setWalked(false);
  return bind(...values);
});

override(X3D.Layer.prototype, "gravitate", function (gravitate) {
  if (hasWalked) gravitate();
  else this.speed = 0;
});
