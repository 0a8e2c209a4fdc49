// A framing camera is ours, and the world's author never knew of it. As in `render` and `trace`, a ProximitySensor
// finds the viewer at the bound Viewpoint for as long as the visitor has not moved away from the framed view.

import { activeLayer } from "../browser.js";
import { isAtFraming } from "../navigation/place.js";
import { X3D } from "../x3d.js";
import { override } from "./override.js";

/** The matrix that leads from the viewer to the world, if the viewer is where the Viewpoint puts them. */
function matrixAtViewpoint() {
  const viewpoint = activeLayer().getViewpoint();
  const matrix = viewpoint.getModelMatrix().copy();
  return matrix.translate(viewpoint.getPosition()).rotate(viewpoint.getOrientation());
}

// X_ITE decides whether the viewer is inside while it draws, in the coordinates of the camera.
override(X3D.ProximitySensor.prototype, "traverse", (traverse, type, renderer) => {
  if (type !== X3D.TraverseType.DISPLAY || !isAtFraming()) {
    traverse(type, renderer);
    return;
  }
  const matrices = renderer.getModelViewMatrix();
  const toWorld = matrices.get().copy().multRight(renderer.getCameraSpaceMatrix().get());
  matrices.push(toWorld.multRight(matrixAtViewpoint().inverse()));
  traverse(type, renderer);
  matrices.pop();
});

// It takes the position that it sends from the Viewpoint's camera.
override(X3D.ProximitySensor.prototype, "update", (update) => {
  if (!isAtFraming()) {
    update();
    return;
  }
  const camera = activeLayer().getViewpoint().getCameraSpaceMatrix();
  const framing = camera.copy();
  camera.assign(matrixAtViewpoint());
  update();
  camera.assign(framing);
});
