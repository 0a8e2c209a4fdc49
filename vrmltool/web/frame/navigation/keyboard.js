// Moving and clicking by keyboard. X_ITE has keys only for the viewpoints.

import { activeLayer, browser } from "../browser.js";
import { onMessage } from "../channel.js";
import { Rotation4, Vector3 } from "../x3d.js";
import { isInWorld } from "./state.js";

const TURN_SPEED = 1.2; // This is in radians a second.
const WALK_SPEED = 2.5; // This multiplies the speed of the NavigationInfo, which is an average.
const SHIFT_FACTOR = 2.5;
const LONGEST_STEP_SECONDS = 0.25;
const KEYS = new Map([
  ["ArrowUp", { ahead: 1 }],
  ["KeyW", { ahead: 1 }],
  ["ArrowDown", { ahead: -1 }],
  ["KeyS", { ahead: -1 }],
  ["ArrowLeft", { left: 1 }],
  ["KeyA", { left: 1 }],
  ["ArrowRight", { left: -1 }],
  ["KeyD", { left: -1 }],
  ["+", { closer: 1 }],
  ["=", { closer: 1 }],
  ["-", { closer: -1 }],
]);

const heldKeys = new Map();
let lastStep = 0;

function walk(viewpoint, ahead, left, seconds) {
  const up = viewpoint.getUpVector();
  const turn = new Rotation4(up, left * TURN_SPEED * seconds);
  const orientation = viewpoint.getUserOrientation().copy().multRight(turn);
  const translation = orientation.multVecRot(new Vector3(0, 0, -1));
  if (browser.getCurrentViewer() === "WALK") {
    const climb = up.copy().multiply(translation.dot(up));
    translation.subtract(climb).normalize();
  }
  const speed = activeLayer().getNavigationInfo()._speed.getValue();
  translation.multiply(ahead * seconds * WALK_SPEED * speed);
  viewpoint.setUserOrientation(orientation);
  if (!translation.norm()) return;
  const allowed = activeLayer().constrainTranslation(translation);
  viewpoint.setUserPosition(allowed.add(viewpoint.getUserPosition()));
}

function examine(viewpoint, up, left, closer, seconds) {
  const centre = viewpoint.getUserCenterOfRotation().copy();
  const orientation = viewpoint.getUserOrientation().copy();
  const right = orientation.multVecRot(new Vector3(1, 0, 0));
  const turn = new Rotation4(right, up * TURN_SPEED * seconds);
  turn.multRight(new Rotation4(viewpoint.getUpVector(), left * TURN_SPEED * seconds));
  const offset = turn.multVecRot(viewpoint.getUserPosition().copy().subtract(centre));
  offset.multiply(Math.exp(-closer * seconds));
  viewpoint.setUserPosition(offset.add(centre));
  viewpoint.setUserOrientation(orientation.multRight(turn));
}

function heldMotion() {
  const sum = { ahead: 0, left: 0, closer: 0 };
  for (const { ahead = 0, left = 0, closer = 0 } of heldKeys.values()) {
    sum.ahead += ahead;
    sum.left += left;
    sum.closer += closer;
  }
  return sum;
}

/** Move by the time that the keys have been held since the last step, so that a tap counts at any frame rate. */
function step() {
  const now = performance.now();
  let seconds = Math.min((now - lastStep) / 1000, LONGEST_STEP_SECONDS);
  if (browser.getShiftKey()) seconds *= SHIFT_FACTOR;
  lastStep = now;
  if (!heldKeys.size || !isInWorld) return;
  const { ahead, left, closer } = heldMotion();
  const viewpoint = activeLayer().getViewpoint();
  viewpoint.transitionStop();
  const mode = browser.getCurrentViewer();
  if (mode === "EXAMINE") examine(viewpoint, ahead, left, closer, seconds);
  else if (mode !== "NONE") walk(viewpoint, ahead + closer, left, seconds);
  browser.addBrowserEvent();
}

function clickMiddle() {
  const viewport = browser.getViewport();
  const x = viewport[2] / 2;
  const y = viewport[3] / 2;
  browser.motionNotifyEvent(x, y);
  browser.buttonPressEvent(x, y);
  browser.buttonReleaseEvent();
}

function takeFocus() {
  const surface = /** @type {HTMLElement} */ (document.querySelector("[tabindex]"));
  surface.focus();
}

browser._sensorEvents.addFieldCallback("keyboard", step);
onMessage("focus", takeFocus);

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.altKey || event.metaKey) return;
  const motion = KEYS.get(event.code) ?? KEYS.get(event.key);
  if (!motion && event.key !== "Enter") return;
  event.preventDefault();
  document.body.className = "keyboard";
  if (event.repeat) return;
  step();
  if (motion) heldKeys.set(event.code, motion);
  else clickMiddle();
  browser.addBrowserEvent();
});
addEventListener("keyup", ({ code }) => {
  step();
  heldKeys.delete(code);
});
addEventListener("blur", () => heldKeys.clear());
addEventListener("pointerdown", () => {
  document.body.className = "";
  takeFocus();
});
