// This visitor's name and avatar, which the world may change.

import { avatarAddress } from "../addresses.js";
import { browser } from "../browser.js";
import { send } from "./messages.js";

export let myName = "visitor";
export let myAvatarUrl = "";

/** @param {string} name */
export function setMyName(name) {
  myName = name;
}

/** The others see the change only if the URL leads to one of the site's avatars. */
export function setMyAvatar(url) {
  myAvatarUrl = url;
  const base = browser.getBaseURL();
  if (!URL.canParse(url, base)) return;
  const address = avatarAddress(new URL(url, base));
  if (address) send({ type: "avatar", avatar: address });
}

/** @param {number} value */
export function sendGesture(value) {
  send({ type: "gesture", value });
}
