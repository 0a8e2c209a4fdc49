// The other visitors' avatars. They are only drawn: they take no clicks, block nobody, and light and bind nothing.

import { browser } from "../browser.js";
import { onMessage } from "../channel.js";
import { pose } from "../navigation/pose.js";
import { drawBesideWorld } from "../patches/drawing.js";
import { Avatar } from "./avatar.js";

/** @type {Map<number, Avatar>} */
const avatars = new Map();
/** @type {Map<number, string>} For each visitor, the address of the avatar that they have chosen. */
const chosen = new Map();
const provided = new Set(); // The page has the files of these avatars.
let lastAdvance = performance.now();

function dress(visitor, address) {
  chosen.set(visitor, address);
  avatars.get(visitor)?.loadBody(provided.has(address) ? address : "");
}

onMessage("avatar", ({ address }) => {
  provided.add(address);
  for (const [visitor, chosenAddress] of chosen) {
    if (chosenAddress === address) dress(visitor, address);
  }
});

/** Follow a message of the room about another visitor. */
export function updateAvatars(message) {
  const avatar = avatars.get(message.visitor);
  switch (message.type) {
    case "join":
      avatars.set(message.visitor, new Avatar(message));
      dress(message.visitor, message.avatar);
      break;
    case "move":
      avatar?.moveTo(message);
      break;
    case "avatar":
      dress(message.visitor, message.avatar);
      break;
    case "gesture":
      avatar?.sendEvent(`set_gesture${message.value}`, Date.now() / 1000);
      break;
    case "leave":
      avatars.delete(message.visitor);
      chosen.delete(message.visitor);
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
