// The way of moving: walking, flying or examining.

import { activeLayer, browser } from "../browser.js";
import { onMessage } from "../channel.js";
import { X3D } from "../x3d.js";
import { hasGroundBelow } from "./gravity.js";
import { chosenMode, isInWorld, setChosenMode, start } from "./state.js";
import { extent } from "./viewpoints.js";

/** X_ITE examines where VRML97 walks. Walking is kept wherever there is something to walk on. */
export function chooseMode() {
  const navigation = activeLayer().getNavigationInfo();
  const hasDefaultType = navigation._type.getModificationTime() < 0;
  if (hasDefaultType) {
    const canWalk = !start.framed && hasGroundBelow();
    navigation._type = new X3D.MFString(canWalk ? "WALK" : "EXAMINE", "ANY");
    if (start.framed) navigation._speed = extent().size / 10;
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
