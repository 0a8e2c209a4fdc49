// X_ITE mutes by stopping the clock of its sounds, so an AudioClip would never end, and a world that waits for that
// would stand still. Here all sound passes through one volume control instead.

import { browser } from "../browser.js";
import { X3D } from "../x3d.js";
import { override } from "./override.js";

/** @type {GainNode | undefined} */
let volume;
let gain = 1;
const soundsInWorld = new Set();

// X_ITE makes the context when a node first needs it, and connects each Sound to its `destination`.
override(browser, "getAudioContext", (getContext) => {
  const context = getContext();
  if (!volume) {
    volume = new GainNode(context, { gain });
    volume.connect(context.destination);
    Object.defineProperty(context, "destination", { value: volume });
  }
  return context;
});

// X_ITE calls this in each frame, for each Sound that is part of the scene.
override(X3D.Sound.prototype, "update", function (update) {
  soundsInWorld.add(this);
  update();
});

/** @param {boolean} isMuted */
export function setMuted(isMuted) {
  gain = isMuted ? 0 : 1;
  if (volume) volume.gain.value = gain;
}

/** The AudioClips and MovieTextures that the world's Sounds have, and that have loaded. */
export function soundSources() {
  const sources = [];
  for (const sound of soundsInWorld) {
    if (!sound.getLive().getValue()) soundsInWorld.delete(sound);
    else sources.push(...sound.childNodes.filter((source) => source.getMediaElement?.()));
  }
  return sources;
}
