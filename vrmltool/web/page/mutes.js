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

const hasSameToken = (first, second) => Boolean(first.token) && first.token === second.token;
const isSame = (first, second) => hasSameToken(first, second) || first.name === second.name;

/** @param {Person} person */
export const isPersonMuted = (person) => muted.some((other) => isSame(other, person));

/**
 * Note the present name of a person who is muted, which frees their former name. A mere namesake changes nothing.
 * @param {Person} person
 */
export function followName(person) {
  const mute = muted.find((other) => hasSameToken(other, person));
  if (!mute) return;
  mute.name = person.name;
  remember("mutes", muted);
}

/**
 * @param {Person} person
 * @param {boolean} isMuted
 */
export function setMuted({ name, token }, isMuted) {
  muted = muted.filter((other) => !isSame(other, { name, token }));
  if (isMuted) muted.push({ name, token });
  muted = muted.slice(-MOST_MUTES);
  remember("mutes", muted);
}
