// Whether the visitor is still where a viewpoint, or the framing, has put them.

import { activeLayer, browser } from "../browser.js";
import { Rotation4, Vector3 } from "../x3d.js";
import { isInWorld, start } from "./state.js";

const ROUNDING = 1e-5;
const SMALLEST_TURN = 1e-3; // This is in radians.

const isNoTurn = (rotation) => Math.abs(Math.sin(rotation.angle / 2)) < SMALLEST_TURN / 2;

/** Whether the visitor stands where a framed world starts, whichever way they look. */
export function isAtFraming() {
  if (!isInWorld || !start.framed) return false;
  const framing = new Vector3(...start.position);
  return activeLayer().getViewpoint().getCameraSpaceMatrix().origin.distance(framing) <= ROUNDING * framing.norm();
}

export function hasFramedView() {
  if (!isAtFraming()) return false;
  const orientation = new Rotation4();
  activeLayer().getViewpoint().getCameraSpaceMatrix().get(null, orientation);
  return isNoTurn(new Rotation4(...start.orientation).inverse().multRight(orientation));
}

/** Whether the visitor has the view of the bound Viewpoint, or is being carried there. */
export function hasBoundView() {
  const viewpoint = activeLayer().getViewpoint();
  const transition = viewpoint.timeSensor;
  const arrival = transition._startTime.getValue() + transition._cycleInterval.getValue();
  if (transition._isActive.getValue() || browser.getCurrentTime() < arrival) return true;
  const hasMoved = viewpoint._positionOffset.getValue().norm() > ROUNDING * viewpoint.getPosition().norm();
  return !hasMoved && isNoTurn(viewpoint._orientationOffset.getValue());
}
