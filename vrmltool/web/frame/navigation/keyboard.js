// Moving and clicking by keyboard. The page takes the keys that concern its address and its notices.

import { activeLayer, browser } from "../browser.js";
import { onMessage, post } from "../channel.js";
import { hasThingsToClick } from "../patches/pointing.js";
import { Rotation4, Vector3 } from "../x3d.js";
import { isInWorld } from "./state.js";

const TURN_SPEED = 1.2; // This is in radians a second.
const WALK_SPEED = 2.5; // This multiplies the speed of the NavigationInfo, which is an average.
const SHIFT_FACTOR = 2.5;
const LONGEST_STEP_SECONDS = 0.25;
const SHORTEST_PRESS_SECONDS = 0.06; // After a slow frame, a key's press and release arrive together.
const STEEPEST_LOOK = (85 * Math.PI) / 180;
const SECONDS_OF_SIGHT = 3;
const KEYS_OF_PAGE = ["PageUp", "PageDown", "Home", "End", "Escape"];
const KEYS = new Map([
  ["ArrowUp", { ahead: 1 }],
  ["KeyW", { ahead: 1 }],
  ["ArrowDown", { ahead: -1 }],
  ["KeyS", { ahead: -1 }],
  ["ArrowLeft", { left: 1 }],
  ["KeyA", { left: 1 }],
  ["ArrowRight", { left: -1 }],
  ["KeyD", { left: -1 }],
  ["KeyR", { up: 1 }],
  ["KeyF", { up: -1 }],
  ["+", { closer: 1 }],
  ["=", { closer: 1 }],
  ["-", { closer: -1 }],
]);

const heldKeys = new Map(); // Each key has its motion, and the seconds for which that has been carried out.
let lastStep = 0;
let sightTimer;

/** Look up or down, but never over the top, where the world would be upside down. */
function tilt(viewpoint, angle) {
  const orientation = viewpoint.getUserOrientation().copy();
  const direction = orientation.multVecRot(new Vector3(0, 0, -1));
  const pitch = Math.PI / 2 - Math.acos(Math.min(Math.max(direction.dot(viewpoint.getUpVector()), -1), 1));
  const mostUp = Math.max(STEEPEST_LOOK - pitch, 0);
  const mostDown = Math.max(STEEPEST_LOOK + pitch, 0);
  const right = orientation.multVecRot(new Vector3(1, 0, 0));
  const turn = new Rotation4(right, Math.min(Math.max(angle, -mostDown), mostUp));
  viewpoint.setUserOrientation(orientation.multRight(turn));
}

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

function move({ ahead = 0, left = 0, up = 0, closer = 0 }, heldSeconds) {
  const mode = browser.getCurrentViewer();
  if (!isInWorld || mode === "NONE") return;
  const seconds = browser.getShiftKey() ? heldSeconds * SHIFT_FACTOR : heldSeconds;
  const viewpoint = activeLayer().getViewpoint();
  viewpoint.transitionStop();
  if (mode === "EXAMINE") examine(viewpoint, ahead + up, left, closer, seconds);
  else if (up) tilt(viewpoint, up * TURN_SPEED * seconds);
  else walk(viewpoint, ahead + closer, left, seconds);
  browser.addBrowserEvent();
}

/** Move by the time that the keys have been held since the last step, so that the speed is the same at any frame rate. */
function step() {
  const now = performance.now();
  const seconds = Math.min((now - lastStep) / 1000, LONGEST_STEP_SECONDS);
  lastStep = now;
  for (const held of heldKeys.values()) {
    move(held.motion, seconds);
    held.seconds += seconds;
  }
}

function release(code) {
  step();
  const held = heldKeys.get(code);
  heldKeys.delete(code);
  if (held?.seconds < SHORTEST_PRESS_SECONDS) move(held.motion, SHORTEST_PRESS_SECONDS - held.seconds);
}

function clickMiddle() {
  const viewport = browser.getViewport();
  browser.buttonPressEvent(viewport[2] / 2, viewport[3] / 2);
  browser.buttonReleaseEvent();
}

function hideSight() {
  document.body.className = "";
}

/** A dot marks what Enter would click. It goes soon after the last key, so that it does not stay over the world. */
function showSight() {
  if (!hasThingsToClick()) return;
  document.body.className = "keyboard";
  clearTimeout(sightTimer);
  sightTimer = setTimeout(hideSight, SECONDS_OF_SIGHT * 1000);
}

/** X_ITE must not get these keys, since it would change the viewpoint by a list of its own. */
function passToPage(event) {
  if (!KEYS_OF_PAGE.includes(event.key)) return;
  event.stopPropagation();
  if (event.ctrlKey || event.altKey || event.metaKey) return;
  event.preventDefault();
  if (!event.repeat) post("key", { key: event.key });
}

function takeFocus() {
  const surface = /** @type {HTMLElement} */ (document.querySelector("[tabindex]"));
  surface.focus({ preventScroll: true });
}

browser._sensorEvents.addFieldCallback("keyboard", step);
onMessage("focus", takeFocus);

addEventListener("keydown", passToPage, { capture: true });
addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.altKey || event.metaKey) return;
  if (event.key === " ") event.preventDefault(); // It would scroll the page around a game.
  const motion = KEYS.get(event.code) ?? KEYS.get(event.key);
  if (!motion && event.key !== "Enter") return;
  event.preventDefault();
  showSight();
  if (event.repeat) return;
  step();
  if (motion) heldKeys.set(event.code, { motion, seconds: 0 });
  else clickMiddle();
  browser.addBrowserEvent();
});
addEventListener("keyup", ({ code }) => release(code));
addEventListener("blur", () => heldKeys.clear());
addEventListener("pointerdown", () => {
  hideSight();
  takeFocus();
});
