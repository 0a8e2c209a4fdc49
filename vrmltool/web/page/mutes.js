// Whom this visitor has muted. A token outlasts a change of name, and a name outlasts the tab that the token is from.

import { recall, remember } from "./storage.js";

/** @typedef {{name: string, token?: string}} Person */

const MOST_MUTES = 1000;

/** @type {Person[]} */
let muted = recall("mutes") ?? [];

// A page that the Back button brings back has missed what was muted on the pages after it.
addEventListener("pageshow", () => {
  muted = recall("mutes") ?? muted;
});

function isSame(first, second) {
  const hasSameToken = Boolean(first.token) && first.token === second.token;
  return hasSameToken || first.name === second.name;
}

/** @param {Person} person */
export const isPersonMuted = (person) => muted.some((other) => isSame(other, person));

/**
 * Muting a person again notes their present name, and frees their former name for others.
 * @param {Person} person
 * @param {boolean} isMuted
 */
export function setMuted({ name, token }, isMuted) {
  muted = muted.filter((other) => !isSame(other, { name, token }));
  if (isMuted) muted.push({ name, token });
  muted = muted.slice(-MOST_MUTES);
  remember("mutes", muted);
}
