// The way of moving: walking, flying or examining.

import { activeLayer, browser } from "../browser.js";
import { onMessage } from "../channel.js";
import { X3D } from "../x3d.js";
import { hasGroundBelow } from "./gravity.js";
import { chosenMode, isInWorld, setChosenMode, start } from "./state.js";
import { modesOf } from "./types.js";

const USUAL_AVATAR = [0.25, 1.6, 0.75];

/** A NavigationInfo that has the standard's speed and size, which are in metres, gets those of the world's scale. */
export function fitToScale() {
  const navigation = activeLayer().getNavigationInfo();
  const sizes = [...navigation._avatarSize].slice(0, USUAL_AVATAR.length);
  const hasUsualSize = sizes.every((size, index) => Math.abs(size - USUAL_AVATAR[index]) < 1e-3);
  if (!hasUsualSize || navigation._speed.getValue() !== 1) return;
  if (start.speed) navigation._speed = start.speed;
  if (start.avatarScale) navigation._avatarSize = USUAL_AVATAR.map((size) => size * start.avatarScale);
}

/** The speed that the settings give the world outranks that of every NavigationInfo. */
export function useStatedSpeed() {
  if (start.statedSpeed) activeLayer().getNavigationInfo()._speed = start.statedSpeed;
}

/** X_ITE examines where VRML97 walks. Walking is kept wherever there is something to walk on. */
export function chooseMode() {
  const navigation = activeLayer().getNavigationInfo();
  const hasDefaultType = navigation._type.getModificationTime() < 0;
  const bestMode = () => (!start.framed && hasGroundBelow() ? "WALK" : "EXAMINE");
  if (hasDefaultType) {
    navigation._type = new X3D.MFString(bestMode(), "ANY");
  } else if (!modesOf(navigation._type).first) {
    navigation._viewer = bestMode();
  } else if (start.framed && !chosenMode) {
    navigation._viewer = "EXAMINE";
  }
  if (chosenMode) {
    browser.nextFrame().then(() => {
      navigation._viewer = chosenMode;
    });
  }
}

onMessage("mode", ({ mode }) => {
  if (!isInWorld) return;
  setChosenMode(mode);
  activeLayer().getNavigationInfo()._viewer = mode;
});
