// Pressing with a finger or a mouse.

import { browser } from "../browser.js";
import { override } from "./override.js";

const enabledSensors = new Set();

/** Whether the world has an Anchor, or a sensor for the pointer. X_ITE keeps its own list private. */
export const hasThingsToClick = () => enabledSensors.size > 0;

override(browser, "addPointingDeviceSensor", (add, sensor) => {
  enabledSensors.add(sensor);
  add(sensor);
});

override(browser, "removePointingDeviceSensor", (remove, sensor) => {
  enabledSensors.delete(sensor);
  remove(sensor);
});

// A TouchSensor sends touchTime only if the pointer is over it. A finger arrives with no motion, and X_ITE would look
// for what is under it only in the next frame, by when a quick tap has ended.
override(browser, "buttonPressEvent", (press, x, y) => {
  browser.motionNotifyEvent(x, y);
  return press(x, y);
});

/** X_ITE misses a modifier key that goes down or up while the frame does not have the keyboard, as in Alt-Tab. */
function takeModifiers({ altKey, ctrlKey, metaKey, shiftKey }) {
  const fields = { _altKey: altKey, _controlKey: ctrlKey, _commandKey: metaKey, _shiftKey: shiftKey };
  for (const [name, isDown] of Object.entries(fields)) {
    if (browser[name].getValue() !== isDown) browser[name] = isDown;
  }
}

addEventListener("pointerdown", takeModifiers, { capture: true });
