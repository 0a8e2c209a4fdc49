// The viewer's position and orientation, in the world's coordinates.

import { activeLayer } from "../browser.js";
import { Rotation4, Vector3 } from "../x3d.js";

export function pose() {
  const position = new Vector3();
  const orientation = new Rotation4();
  const viewpoint = activeLayer().getViewpoint();
  viewpoint.update();
  viewpoint.getCameraSpaceMatrix().get(position, orientation);
  return { position, orientation };
}

/** Either part may be left out. */
export function setPose({ position, orientation }) {
  const viewpoint = activeLayer().getViewpoint();
  const toLocal = viewpoint.getModelMatrix().copy().inverse();
  const localRotation = new Rotation4();
  toLocal.get(null, localRotation);
  viewpoint.transitionStop();
  if (position) viewpoint.setUserPosition(toLocal.multVecMatrix(position.copy()));
  if (orientation) viewpoint.setUserOrientation(orientation.copy().multRight(localRotation));
}
