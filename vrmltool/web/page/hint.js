// The line below the world. It has a passing description, or else what the visitor can do.

import { byId, text } from "./dom.js";

const SECONDS_OF_DESCRIPTION = 4;
const BY_TOUCH = {
  WALK: "Drag to walk. Two fingers look around.",
  FLY: "Drag to fly. Two fingers look around.",
  EXAMINE: "Drag to turn it. Pinch to zoom. Two fingers pan.",
  NONE: "This world moves you itself.",
  click: "Some things answer to a tap.",
  sound: "Tap the world to hear its sound.",
};
const BY_MOUSE = {
  WALK: "Drag or use the arrow keys to walk. Ctrl-drag looks around.",
  FLY: "Drag or use the arrow keys to fly. Ctrl-drag looks around.",
  EXAMINE: "Drag to turn it. Scroll to zoom. Alt-drag pans.",
  NONE: BY_TOUCH.NONE,
  click: "Click where the pointer becomes a hand.",
  sound: "Click the world to hear its sound.",
};
const SENTENCES = new Map(Object.entries(matchMedia("(pointer: coarse)").matches ? BY_TOUCH : BY_MOUSE));

const situation = { mode: "", canClick: false, soundWaits: false, description: "" };
let descriptionTimer;

function advice() {
  const sentences = [SENTENCES.get(situation.mode)];
  if (situation.soundWaits) sentences.unshift(SENTENCES.get("sound"));
  else if (situation.canClick) sentences.push(SENTENCES.get("click"));
  return sentences.join(" ");
}

/** @param {Partial<typeof situation>} changes */
export function updateHint(changes) {
  Object.assign(situation, changes);
  byId("hint").textContent = situation.description || advice();
}

export function showDescription({ description }) {
  clearTimeout(descriptionTimer);
  updateHint({ description: text(description) });
  descriptionTimer = setTimeout(() => updateHint({ description: "" }), SECONDS_OF_DESCRIPTION * 1000);
}
