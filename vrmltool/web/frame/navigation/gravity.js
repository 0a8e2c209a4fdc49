// In X_ITE a visitor who has nothing below falls for ever. The browsers of the time let them hover.

import { activeLayer, browser } from "../browser.js";
import "../patches/falling.js";
import { castRay } from "../rays.js";
import { pose } from "./pose.js";
import { hasGravity, isInWorld, start } from "./state.js";
import { FARTHEST } from "./viewpoints.js";

const GRAVITY = 9.80665;

let lastTested = ""; // The ray is cast again only when the position or the setting has changed.

export function hasGroundBelow() {
  const { position } = pose();
  const viewpoint = activeLayer().getViewpoint();
  const localDown = viewpoint.getUpVector().copy().multiply(-FARTHEST);
  const down = viewpoint.getModelMatrix().multDirMatrix(localDown);
  return Boolean(castRay(position, down.add(position), browser.currentScene.rootNodes));
}

function hoverOverNothing() {
  if (!isInWorld || browser.getCurrentViewer() !== "WALK") return;
  const isStanding = activeLayer().speed === 0 && browser.getBrowserOption("Gravity");
  if (isStanding) return;
  const situation = `${pose().position} ${hasGravity}`;
  if (situation === lastTested) return;
  lastTested = situation;
  const falls = hasGravity && hasGroundBelow();
  browser.setBrowserOption("Gravity", falls ? GRAVITY * (start.avatarScale ?? 1) : 0);
  if (!falls) activeLayer().speed = 0;
}

browser._sensorEvents.addFieldCallback("gravity", hoverOverNothing);
