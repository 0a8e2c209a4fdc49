// A world's TimeSensors follow 4.6.9 and 6.50, as runtime/simulation/timing does. X_ITE's own timers, which move the
// camera, stay as they are. X_ITE's TimeSensor
// - starts at load only if it loops and has no stopTime, and does not take up its cycle again when it is enabled;
// - runs for a startTime whose only cycle is long over;
// - obeys a cycleInterval that arrives while it runs, and restarts or not by the order of a stopTime and a startTime.

import { browser } from "../browser.js";
import { X3D } from "../x3d.js";
import { override } from "./override.js";

const HOUR = 3600;
const LATEST_START = 1; // A slow frame may miss a short cycle, which is still run if it ended this many seconds ago.

let loadTime = 0;
let isRoomShared = false;

/** Call this as a world is about to be shown. */
export function startWorldTime(isShared) {
  loadTime = Date.now() / 1000;
  isRoomShared = isShared;
}

/**
 * The time at which a looping timer's first cycle counts as having begun. A startTime of 0 is written with no date in
 * mind, so the world opens as its still picture and `render` show it. The standard's phase, which counts from 1970, is
 * kept where it can be told: by other visitors, and in a cycle that is long enough to give the time of day.
 */
function originOfLoop(startTime, cycle) {
  const isLongAgo = startTime < loadTime / 2;
  if (!isLongAgo || isRoomShared || cycle >= HOUR) return startTime;
  const phase = ((-startTime % cycle) + cycle) % cycle;
  return loadTime - phase;
}

class Timer {
  #node;
  /** @type {{startTime: number, stopTime: number, cycle: number, origin: number, end: number, cycles: number} | null} */
  #run = null;
  #hasFrames = false;
  #lastStart = -Infinity; // The time of the cascade in which the timer last started.
  #spentStartTime = NaN; // The startTime for which it has run, or which has passed while it was disabled.

  constructor(node) {
    this.#node = node;
  }

  /** Start or stop as the fields say, once all the events of a cascade have arrived. */
  update() {
    const node = this.#node;
    const now = browser.getCurrentTime();
    node.removeTimeout("start");
    if (!node.getLive().getValue()) this.#wantFrames(false);
    else if (this.#run) this.#updateRun(now);
    else this.#startIfDue(now);
  }

  tick() {
    const now = browser.getCurrentTime();
    if (!this.#run) this.update();
    else if (now >= this.#endTime()) this.#stop(this.#endTime());
    else this.#sendTime(now);
  }

  #wantFrames(isWanted) {
    if (isWanted === this.#hasFrames) return;
    this.#hasFrames = isWanted;
    const frames = this.#node.getBrowser().timeEvents();
    if (isWanted) frames.addInterest("set_time", this.#node);
    else frames.removeInterest("set_time", this.#node);
    browser.addBrowserEvent();
  }

  #startIfDue(now) {
    const node = this.#node;
    const startTime = node._startTime.getValue();
    const stopTime = node._stopTime.getValue();
    const cycle = node._cycleInterval.getValue();
    const loops = node._loop.getValue();
    this.#wantFrames(false);

    // 1. Decide whether the timer should be running.
    if (!node._enabled.getValue() || !(cycle > 0)) {
      if (startTime <= now) this.#spentStartTime = startTime;
      return;
    }
    if (now < startTime) {
      node.addTimeout("start", "set_time", Math.min(Math.max(startTime, now + 0.001), now + HOUR));
      return;
    }
    if (stopTime > startTime && stopTime <= now) return;
    const grace = startTime === this.#spentStartTime ? 0 : LATEST_START;
    if (!loops && now >= startTime + cycle + grace) return;

    // 2. A timer that its own isActive restarts would never let the cascade end, so it waits for the next frame.
    this.#wantFrames(true);
    if (now === this.#lastStart) return;

    // 3. Start it.
    const origin = loops ? originOfLoop(startTime, cycle) : startTime;
    this.#run = { startTime, stopTime, cycle, origin, end: loops ? Infinity : startTime + cycle, cycles: NaN };
    this.#lastStart = now;
    this.#spentStartTime = startTime;
    node._isActive = true;
    this.#sendTime(now < this.#run.end ? Math.max(now, origin) : origin);
  }

  #updateRun(now) {
    const node = this.#node;
    const run = this.#run;
    this.#wantFrames(true);
    if (node._stopTime.getValue() > run.startTime) run.stopTime = node._stopTime.getValue();
    if (node._loop.getValue()) run.end = Infinity;
    else if (run.end === Infinity) run.end = now + run.cycle - ((now - run.origin) % run.cycle);

    if (!node._enabled.getValue() || this.#endTime() <= now) {
      this.#stop(Math.min(now, this.#endTime()));
      return;
    }
    // A timer that goes on ignores these events. `set` sends none.
    node._startTime.set(run.startTime);
    node._stopTime.set(run.stopTime);
    node._cycleInterval.set(run.cycle);
  }

  #endTime() {
    const { startTime, stopTime, end } = this.#run;
    return stopTime > startTime ? Math.min(stopTime, end) : end;
  }

  #sendTime(time) {
    const node = this.#node;
    const run = this.#run;
    const cycles = Math.max(Math.floor((time - run.origin) / run.cycle), 0);
    const cycleStart = run.origin + cycles * run.cycle;
    if (time >= run.end) {
      node._fraction_changed = 1;
    } else {
      if (cycles !== run.cycles) node._cycleTime = cycleStart;
      run.cycles = cycles;
      node._fraction_changed = Math.min(Math.max((time - cycleStart) / run.cycle, 0), 1);
    }
    node._time = browser.getCurrentTime();
  }

  #stop(time) {
    this.#sendTime(time);
    this.#run = null;
    this.#node._isActive = false;
    this.#wantFrames(false);
    this.#node.addNodeEvent(); // A new startTime may have come with the stopTime.
  }
}

override(X3D.TimeSensor.prototype, "initialize", function (initialize) {
  if (this.getExecutionContext() === browser.getPrivateScene()) {
    initialize();
    return;
  }
  X3D.X3DSensorNode.prototype.initialize.call(this);
  const timer = new Timer(this);
  this.set_time = () => timer.tick();
  this.updateTimer = () => timer.update();
  // A node tells its own listeners when the events of its fields have all been delivered.
  this.addInterest("updateTimer", this);
  this.getLive().addInterest("addNodeEvent", this);
  this._initialized.addInterest("addNodeEvent", this);
  this._initialized = browser.getCurrentTime();
});
