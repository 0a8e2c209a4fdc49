// In X_ITE a visitor who has nothing below falls for ever. The browsers of the time let them hover.

import { activeLayer, browser } from "../browser.js";
import { castRay } from "../rays.js";
import { Vector3 } from "../x3d.js";
import { pose } from "./pose.js";
import { hasGravity, isInWorld } from "./state.js";
import { FARTHEST } from "./viewpoints.js";

const GRAVITY = 9.80665;

let lastTested = ""; // The ray is cast again only when the position or the setting has changed.

export function hasGroundBelow() {
  const { position } = pose();
  const toWorld = activeLayer().getViewpoint().getModelMatrix();
  const down = toWorld.multDirMatrix(new Vector3(0, -FARTHEST, 0));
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
  browser.setBrowserOption("Gravity", falls ? GRAVITY : 0);
  if (!falls) activeLayer().speed = 0;
}

browser._sensorEvents.addFieldCallback("gravity", hoverOverNothing);
