// Whether the world has sound, and whether the web browser holds that back until the visitor has done something.

import { browser } from "./browser.js";
import { onMessage } from "./channel.js";
import { setMuted, soundSources } from "./patches/sound.js";

export function soundState() {
  const sources = soundSources();
  const shouldBeHeard = sources.some((source) => source._isActive.getValue());
  const isWaiting = shouldBeHeard && browser.getAudioContext().state !== "running";
  return { hasSound: sources.length > 0, isWaiting };
}

/** X_ITE tries again only on events of its canvas, which never has the keyboard. */
function startWaitingSound() {
  if (soundState().isWaiting) browser.getAudioContext().resume();
  browser.startAudioElements();
}

onMessage("sound", ({ isMuted }) => {
  setMuted(isMuted);
  startWaitingSound();
});

for (const type of ["keydown", "pointerup"]) addEventListener(type, startWaitingSound, { capture: true });
