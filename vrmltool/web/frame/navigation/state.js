// What is known of the visitor's stay in the world. Other modules read these values, and change them by the functions.

/** Whether a world is shown. Until then, X_ITE has bound none of its nodes. */
export let isInWorld = false;
export let hasGravity = true;
export let collides = true;

/**
 * The way of moving that the visitor has chosen, which outranks the world's.
 * @type {string | null}
 */
export let chosenMode = null;

/**
 * Where the visitor starts. A world is `framed` if its own start shows nothing, and the position is then ours.
 * @type {Readonly<{framed?: boolean, box?: number[], position?: number[], orientation?: number[],
 *   fieldOfView?: number[], background?: [number, number, number]}>}
 */
export let start = {};

export function leaveWorld(nextStart) {
  isInWorld = false;
  hasGravity = true;
  collides = true;
  start = nextStart;
}

export function enterWorld() {
  isInWorld = true;
}

export function setGravity(isOn) {
  hasGravity = Boolean(isOn);
}

export function setCollision(isOn) {
  collides = Boolean(isOn);
}

/** @param {string | null} mode */
export function setChosenMode(mode) {
  chosenMode = mode;
}
