// The button that mutes the world, or starts a sound that the web browser holds back. The choice lasts from page to page.

import { byId } from "./dom.js";
import { updateHint } from "./hint.js";

const STORAGE_KEY = "vrmltool-muted";
const LABELS = { on: "Mute", muted: "Unmute", waiting: "Play sound" };

let isMuted = wasMuted();
let isWaiting = false;
/** @type {import("./player.js").Player | undefined} */
let connected;

function wasMuted() {
  try {
    return localStorage.getItem(STORAGE_KEY) === "true";
  } catch {
    return false; // The visitor has turned storage off.
  }
}

function rememberMuted() {
  try {
    localStorage.setItem(STORAGE_KEY, String(isMuted));
  } catch {
    // The choice then holds for this page only.
  }
}

function currentState() {
  if (isMuted) return "muted";
  return isWaiting ? "waiting" : "on";
}

function showState() {
  const state = currentState();
  const button = byId("sound");
  button.dataset.sound = state;
  button.title = LABELS[state];
  button.setAttribute("aria-label", LABELS[state]);
  updateHint({ soundWaits: state === "waiting" });
}

function tellFrame() {
  connected?.send("sound", { isMuted });
}

/**
 * Call this before the world loads, so that a muted visitor hears none of it.
 * @param {import("./player.js").Player} player
 */
export function connectSound(player) {
  connected = player;
  tellFrame();
  player.on("sound", (sound) => {
    byId("sound").hidden = !sound.hasSound;
    isWaiting = Boolean(sound.isWaiting);
    showState();
  });
}

byId("sound").addEventListener("click", () => {
  isMuted = currentState() === "on";
  rememberMuted();
  showState();
});
// Any click or key lets the frame start a sound that waits. That includes the click on the button.
addEventListener("click", tellFrame);
addEventListener("keyup", tellFrame);
