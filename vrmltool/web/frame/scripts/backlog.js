// How far the Scripts of a world are behind the clock. scripting/remote.py keeps the same count for a trace.

import { LIMITS } from "./bindings.js";

/** The time that Scripts have taken beyond what the frames allow them, and whose time it is. */
export class Backlog {
  #milliseconds = 0;
  #shares = new Map(); // The time of each Script since they last kept up.
  #frameStart = performance.now();
  #spentInFrame = 0;

  /** Count a finished call. */
  add(engine, milliseconds) {
    this.#milliseconds += milliseconds;
    this.#spentInFrame += milliseconds;
    this.#shares.set(engine, (this.#shares.get(engine) ?? 0) + milliseconds);
  }

  /**
   * Give the Scripts their time for a frame. A world at rest draws no frames, so the time in which no Script ran counts
   * instead if it is more. Returns the Script that has taken the most if they are too far behind, or else null.
   */
  endFrame() {
    const now = performance.now();
    const withoutScripts = now - this.#frameStart - this.#spentInFrame;
    this.#frameStart = now;
    this.#spentInFrame = 0;
    this.#refund(Math.max(LIMITS.millisecondsPerFrame, withoutScripts));
    if (this.#milliseconds <= LIMITS.millisecondsBehind) return null;
    const [slowest] = [...this.#shares].reduce((most, entry) => (entry[1] > most[1] ? entry : most));
    return slowest;
  }

  /** The other Scripts are not charged for one that has been stopped. */
  forget(engine) {
    const share = this.#shares.get(engine) ?? 0;
    this.#shares.delete(engine);
    this.#refund(share);
  }

  #refund(milliseconds) {
    this.#milliseconds = this.#shares.size ? Math.max(this.#milliseconds - milliseconds, 0) : 0;
    if (!this.#milliseconds) this.#shares.clear();
  }
}
