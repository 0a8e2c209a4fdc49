// The other visitors' avatars. They are only drawn: they take no clicks, block nobody, and light and bind nothing.

import { browser } from "../browser.js";
import { pose } from "../navigation/pose.js";
import { drawBesideWorld } from "../patches/drawing.js";
import { Avatar } from "./avatar.js";

/** @type {Map<number, Avatar>} */
const avatars = new Map();
let lastAdvance = performance.now();

/** Follow a message of the room about another visitor. */
export function updateAvatars(message) {
  const avatar = avatars.get(message.visitor);
  switch (message.type) {
    case "join":
      avatars.set(message.visitor, new Avatar(message));
      break;
    case "move":
      avatar?.moveTo(message);
      break;
    case "avatar":
      avatar?.loadBody(message.avatar);
      break;
    case "gesture":
      avatar?.sendEvent(`set_gesture${message.value}`, Date.now() / 1000);
      break;
    case "leave":
      avatars.delete(message.visitor);
      avatar?.remove();
      break;
  }
  browser.addBrowserEvent();
}

function visibleGroups() {
  if (!avatars.size) return [];
  const { position } = pose();
  const visible = [...avatars.values()].filter((avatar) => avatar.isSeenFrom(position));
  return visible.map((avatar) => avatar.group);
}

/** Call this once for each world that is shown. */
export function drawAvatars() {
  drawBesideWorld(visibleGroups);
}

browser._prepareEvents.addFieldCallback("avatars", () => {
  const now = performance.now();
  const seconds = Math.min(now - lastAdvance, 1000) / 1000;
  lastAdvance = now;
  for (const avatar of avatars.values()) avatar.advance(seconds);
});
