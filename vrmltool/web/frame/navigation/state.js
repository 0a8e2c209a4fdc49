// What is known of the visitor's stay in the world. Other modules read these values, and change them by the functions.

/** Whether a world is shown. Until then, X_ITE has bound none of its nodes. */
export let isInWorld = false;
export let hasGravity = true;
export let collides = true;

/** Whether the visitor has taken a step since the world opened, or since they last chose a viewpoint. */
export let hasWalked = false;

/**
 * The way of moving that the visitor has chosen, which outranks the world's.
 * @type {string | null}
 */
export let chosenMode = null;

/**
 * Where the visitor starts. A world is `framed` if its own start shows nothing, and the position is then ours.
 *
 * `up` is the world's vertical. It is in the world's coordinates if the user has stated it (`isUpStated`), and else in
 * those of each Viewpoint. `speed` and `avatarScale` fit the defaults of NavigationInfo to a world that is not in metres.
 * `wrapped` has the types of the nodes that are bound although they lie in Inlines, each with its depth in Inlines.
 * `studio` has the numbers of the studio look, if the world gets it, and `hidesFog` says that the fog is left out.
 * `lights` take the place of the world's. `focus` is the middle of the parts that the user has had framed.
 * `statedSpeed` and `viewpoint` come from the settings. A `pose` is a position and the direction of the camera's back.
 * @type {Readonly<{framed?: boolean, box?: number[], position?: number[], orientation?: number[],
 *   up?: number[], isUpStated?: boolean, speed?: number, avatarScale?: number, wrapped?: Record<string, number>,
 *   fieldOfView?: number[], background?: [number, number, number], studio?: any, hidesFog?: boolean,
 *   lights?: any[], focus?: number[], statedSpeed?: number, viewpoint?: {name: string, description: string, pose: number[]}}>}
 */
export let start = {};

export function setStart(worldStart) {
  start = worldStart;
}

export function enterWorld() {
  isInWorld = true;
}

export function setGravity(isOn) {
  hasGravity = Boolean(isOn);
}

/** @param {boolean} isSo */
export function setWalked(isSo) {
  hasWalked = isSo;
}

export function setCollision(isOn) {
  collides = Boolean(isOn);
}

/** @param {string | null} mode */
export function setChosenMode(mode) {
  chosenMode = mode;
}
