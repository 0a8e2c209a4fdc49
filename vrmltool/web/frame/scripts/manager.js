// Decides when each Script is started, called and shut down (4.10.3, 4.12), as simulation/scripts/manager.py does.

import { browser } from "../browser.js";
import { isInWorld } from "../navigation/state.js";
import { Backlog } from "./backlog.js";
import { LIMITS } from "./bindings.js";
import { BrowserNode } from "./browser_node.js";
import { Codec } from "./codec.js";
import { BROKEN_BINDINGS, Engine, reportAllStopped, reportError } from "./engine.js";
import { eventWith, inTurn, leadsTo, postWaiting } from "./events.js";
import { findProgram, repaired } from "./programs.js";
import { startQuickJS } from "./quickjs.js";

const MOST_WAITING = 1000; // A Script that has not started keeps this many events.
const MOST_CALLS = 20_000; // Only Scripts that call or make each other without end get this far in one cascade.
const MOST_MILLISECONDS = 10 * LIMITS.milliseconds; // All the calls of one cascade may take this long together.
const NODES_BETWEEN_SWEEPS = 5000;

/** The Scripts of one world. */
class ScriptManager {
  codec = new Codec();
  /** @type {import("./quickjs.js").QuickJS} */
  quickjs;
  /** @type {Promise<void> | undefined} This settles once QuickJS has started. A world with no Script never starts it. */
  ready;
  loaders = new Set(); // The loaders of createVrmlFromURL that have not finished.
  started = 0;
  overruns = 0;
  isStopped = false; // Whether no Script is run any more.
  backlog = new Backlog();
  /** @type {Engine | null} The Script whose lists may be newer in QuickJS than in its node. */
  holdingBack = null;
  #startTime;
  /** @type {BrowserNode} */
  #browserNode;
  #engines = new Map();
  #starting = new Map(); // New Scripts, each with its program once that is found, and its waiting events.
  #stopping = [];
  #called = new Set(); // The Scripts that were called since their last eventsProcessed.
  #sentAtStart = new Set(); // The Scripts whose initialize has sent events in this cascade.
  #sent = new Map(); // The eventOuts that have sent in this cascade, each with its value and its round.
  #afterCascade = [];
  #nextCascade = [];
  #checkedPrograms = new Map(); // Every instance of a PROTO has the same program.
  #sending = null; // The field whose event, being the Script's own, is not for the Script.
  #round = 0;
  #calls = new Map(); // The number of each Script's calls in this cascade.
  #millisecondsBefore = 0; // The time that Scripts had taken when this cascade began.
  #events = 0;
  #sweepAt = NODES_BETWEEN_SWEEPS;

  get browserNode() {
    this.#browserNode ??= new BrowserNode(this.#startTime);
    return this.#browserNode;
  }

  add(node) {
    const start = { program: null, events: [] };
    this.#starting.set(node, start);
    findProgram(node, [...node._url], (program) => {
      start.program = program;
      this.ready ??= this.#startQuickJS(node);
      browser.addBrowserEvent();
    });
  }

  async #startQuickJS(node) {
    browser.addLoadingObject(this);
    try {
      this.quickjs = await startQuickJS();
    } catch (error) {
      reportError(node, `no Script can run, as WebAssembly did not start: ${error.message}`, { stopped: true });
    }
    browser.removeLoadingObject(this);
    browser.addBrowserEvent();
  }

  has(node) {
    return this.#starting.has(node) || this.#engines.has(node);
  }

  remove(node) {
    this.#starting.delete(node);
    if (this.#engines.has(node)) this.#stopping.push(this.#engines.get(node));
    this.#engines.delete(node);
  }

  receive(node, field) {
    if (field === this.#sending) return;
    const start = this.#starting.get(node);
    if (!start) this.#dispatch(node, field);
    else if (start.events.length < MOST_WAITING) start.events.push([field, field.copy()]);
  }

  #dispatch(node, field, value = field) {
    const engine = this.#engines.get(node);
    if (!engine) return;
    if (this.#sentAtStart.has(node)) {
      // A reply must be later than the events of initialize (4.12.3).
      const kept = value.copy();
      this.#inNextCascade(() => this.#dispatch(node, field, kept));
    } else if (this.#mayCall(engine)) {
      this.#called.add(engine);
      engine.call(field.getName(), "receive", field.getName(), field.getTypeName(), this.codec.encode(value));
    }
  }

  /** Count a call. The starts of all Scripts count together, because a Script that makes Scripts is called only once. */
  #mayCall(engine, countedAs = engine) {
    const calls = (this.#calls.get(countedAs) ?? 0) + 1;
    this.#calls.set(countedAs, calls);
    const milliseconds = browser.scriptMilliseconds - this.#millisecondsBefore;
    const isEndless = calls > MOST_CALLS || milliseconds > MOST_MILLISECONDS;
    if (isEndless) engine.stop("its events do not come to an end");
    return !isEndless;
  }

  /**
   * An eventOut sends once in a cascade, with the last value that it has when its turn comes (4.10.4).
   * A value from a later round of eventsProcessed follows in the next cascade, unless it is in a loop.
   */
  emit(node, field, value) {
    field.set(value);
    this.#events += 1;
    const earlier = this.#sent.get(field);
    if (earlier) {
      earlier.value = value;
      if (earlier.round === this.#round || earlier.isDeferred || leadsTo(field, node)) return;
      earlier.isDeferred = true;
      this.#inNextCascade(() => this.emit(node, field, earlier.value));
      return;
    }
    const sent = { value, round: this.#round, isDeferred: false };
    this.#sent.set(field, sent);
    inTurn(() => {
      this.#sending = field;
      field.processEvent(eventWith(sent.value));
      this.#sending = null;
    });
  }

  noteDirectEvent(node, name) {
    this.#events += 1;
    this.#browserNode?.noteDirectEvent(node, name);
  }

  releaseHeldFields() {
    this.holdingBack?.call("", "release");
    this.holdingBack = null;
  }

  afterCascade(act) {
    this.#afterCascade.push(act);
  }

  #inNextCascade(act) {
    this.#nextCascade.push(act);
    browser.addBrowserEvent();
  }

  countOverrun() {
    this.overruns += 1;
    if (this.overruns >= LIMITS.mostOverruns) this.stopAll(`${this.overruns} Scripts of this world had to be stopped`);
  }

  stopAll(why) {
    if (!this.isStopped) reportAllStopped(why);
    this.isStopped = true;
  }

  /** This is called once in each frame. */
  sense() {
    const slowest = this.backlog.endFrame();
    slowest?.stop(`the Scripts are ${LIMITS.millisecondsBehind / 1000} seconds behind the clock, and it took the most time`);
    if (isInWorld) this.#browserNode?.sense();
  }

  /** Run one cascade. `drain` delivers the events that are queued. */
  cascade(drain) {
    this.#millisecondsBefore = browser.scriptMilliseconds;
    for (const act of this.#nextCascade.splice(0)) act();
    postWaiting();
    do {
      drain();
    } while (this.#finishRound());
    this.releaseHeldFields();
    this.#sent.clear();
    this.#sentAtStart.clear();
    this.#calls.clear();
    if (this.codec.size > this.#sweepAt) this.#sweep();
  }

  /** Make the calls that follow the delivery of events. Returns whether there were any. */
  #finishRound() {
    const starting = this.#readyToStart();
    if (!(starting.length || this.#stopping.length || this.#called.size || this.#afterCascade.length)) return false;
    this.#round += 1;
    for (const engine of this.#stopping.splice(0)) engine.shutdown();
    const called = [...this.#called];
    this.#called.clear();
    for (const engine of called) {
      if (engine.wantsEventsProcessed && this.#mayCall(engine)) engine.call("eventsProcessed", "call", "eventsProcessed");
    }
    for (const [node, start] of starting) this.#initialize(node, start);
    for (const act of this.#afterCascade.splice(0)) act();
    return true;
  }

  /** A Script starts once its scene is shown, when X_ITE has bound the nodes that the Script may ask for. */
  #readyToStart() {
    if (!this.#starting.size || !this.quickjs || !isInWorld) return [];
    return [...this.#starting].filter(([node, { program }]) => program && node.getLive().getValue());
  }

  #initialize(node, { program, events }) {
    this.#starting.delete(node);
    this.#startTime ??= browser.getCurrentTime();
    const { text, error } = this.#checked(program.text);
    if (error) {
      reportError(node, error, { stopped: true });
      return;
    }
    const engine = new Engine(node, { ...program, text }, this);
    this.#engines.set(node, engine);
    const eventsBefore = this.#events;
    if (this.#mayCall(engine, this)) engine.initialize();
    if (this.#events > eventsBefore) this.#sentAtStart.add(node);
    for (const [field, value] of events) this.#dispatch(node, field, value);
  }

  #checked(written) {
    if (!this.#checkedPrograms.has(written)) {
      const error = this.quickjs.syntaxError(written);
      const text = error ? repaired(written) : written;
      this.#checkedPrograms.set(written, { text, error: error && this.quickjs.syntaxError(text) && error });
    }
    return this.#checkedPrograms.get(written);
  }

  /** Let go of the nodes that no Script refers to any more. */
  #sweep() {
    const request = (...message) => this.quickjs.request(0, message, LIMITS.milliseconds, () => ["no Script runs", null]);
    const ours = [...this.#engines.keys(), this.#browserNode?.node].map((node) => this.codec.number(node));
    try {
      request("forget", 0, this.codec.keepOnly([...ours, ...request("held", 0)]));
    } catch {
      this.stopAll(BROKEN_BINDINGS);
    }
    this.#sweepAt = 2 * this.codec.size + NODES_BETWEEN_SWEEPS;
  }
}

export const scripts = new ScriptManager();

browser.scriptMilliseconds = 0; // The time that all calls of Scripts have taken. The benchmark reads it too.
browser._sensorEvents.addFieldCallback("scripts", () => scripts.sense());
