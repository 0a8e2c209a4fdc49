// Calls the Scripts of one world in QuickJS, and applies what they assign, as scripting/remote.py does.

import { browser } from "../browser.js";
import { post as postMessage } from "../channel.js";
import { fileAddress } from "../addresses.js";
import { isX3dScript } from "../patches/x3d_features.js";
import { FIRST_LINE, LIMITS } from "./bindings.js";
import { Bridge } from "./bridge.js";
import { BadValue } from "./codec.js";
import { post } from "./events.js";
import { checkDeclared, described } from "./interfaces.js";
import { Overrun } from "./quickjs.js";

const NO_SCRIPT = -1; // Calling this number takes the global object from the Script that had it.
const LONGEST_MESSAGE = 300;
const MOST_REPORTS = 20; // This many different errors are reported for one Script.
export const BROKEN_BINDINGS = "a Script has broken the objects that all of them use";

function lineIn(trace) {
  for (const [, line] of trace.matchAll(/<input>:(\d+)/g)) {
    if (Number(line) >= FIRST_LINE) return Number(line) - FIRST_LINE + 1;
  }
  return null;
}

/** Tell the page of a Script's error. The `line` is counted within the program. */
export function reportError(node, message, { handler = "", line = null, stopped = false } = {}) {
  const url = node.getExecutionContext().getBaseURL();
  const file = (URL.canParse(url) && fileAddress(url)) || "";
  const text = message.slice(0, LONGEST_MESSAGE);
  postMessage("script-error", { script: node.getName(), file, handler, line, message: text, stopped });
  console.warn(`Script ${node.getName()} in ${file}, ${handler || "program"}, line ${line ?? "?"}: ${text}`);
}

/** Tell the page why no Script of the world runs any more. */
export function reportAllStopped(why) {
  const message = `${why}, so no more are run`;
  postMessage("script-error", { script: "", file: "", handler: "", line: null, message, stopped: true });
  console.warn(message);
}

/**
 * A list that sends no events need not be copied out after each event, of which an avatar's Script gets dozens in a
 * frame. It is brought up to date before anything else can read it.
 */
const isPrivateList = ([, access, type]) => access === "field" && type.startsWith("MF") && type !== "MFNode";

/** The running program of one Script node. */
export class Engine {
  #world;
  #number;
  #program;
  #answer;
  #isStopped = false;
  #holdsBack = false;
  #reported = new Set();

  constructor(node, program, world) {
    this.node = node;
    this.#program = program;
    this.#world = world;
    world.started += 1;
    this.#number = world.started;
    const bridge = new Bridge(this, world);
    this.#answer = (question) => bridge.answer(question);
    this.wantsEventsProcessed = program.text.includes("eventsProcessed");
  }

  initialize() {
    const { codec } = this.#world;
    const { text, isVrmlScript } = this.#program;
    const held = [...this.node.getUserDefinedFields()].filter((field) => described(field)[1] !== "eventIn");
    const fields = held.map((field) => [...described(field), codec.encode(field)]);
    const heldBack = fields.filter(isPrivateList).map(([name]) => name);
    this.#holdsBack = heldBack.length > 0;
    const program = { text, isVrmlScript, isX3d: isX3dScript(this.node), firstLine: FIRST_LINE };
    this.call("", "load", { ...program, fields, heldBack, node: codec.number(this.node) });
    if (text.includes("initialize")) this.call("initialize", "call", "initialize");
  }

  shutdown() {
    if (this.#program.text.includes("shutdown")) this.call("shutdown", "call", "shutdown");
    this.call("shutdown", "drop");
    this.#isStopped = true;
  }

  /** Carry out a command that runs the function `handler`. Every call of a Script passes through here. */
  call(handler, command, ...values) {
    const world = this.#world;
    if (world.holdingBack !== this) world.releaseHeldFields();
    if (this.#isStopped || world.isStopped) return;
    const milliseconds = LIMITS.milliseconds * (world.overruns ? LIMITS.shareAfterOverrun : 1);
    const started = performance.now();
    world.holdingBack = this.#holdsBack && command === "receive" ? this : null;
    try {
      const message = [command, browser.getCurrentTime(), ...values];
      const [, changes, printed, error] = world.quickjs.request(this.#number, message, milliseconds, this.#answer);
      for (const text of printed) console.log(String(text));
      for (const [number, name, encoded] of changes) this.#apply(number, name, encoded);
      if (error) this.report(String(error[0]), { handler, line: lineIn(String(error[1])) });
    } catch (error) {
      this.stop(error instanceof Overrun ? error.message : "it has broken the objects through which it sends events");
    }
    const spent = performance.now() - started;
    browser.scriptMilliseconds += spent;
    if (!this.#isStopped) world.backlog.add(this, spent);
  }

  /** Stop this Script alone, and free what it holds. */
  stop(why) {
    this.#world.backlog.forget(this);
    if (this.#isStopped) return;
    this.#isStopped = true;
    this.#world.releaseHeldFields();
    reportError(this.node, `the Script is stopped: ${why}`, { stopped: true });
    this.#world.countOverrun();
    try {
      for (const number of [this.#number, NO_SCRIPT]) {
        this.#world.quickjs.request(number, ["drop", 0], LIMITS.milliseconds, this.#answer);
      }
    } catch {
      this.#world.stopAll(BROKEN_BINDINGS);
    }
  }

  /** An error that comes again at every frame is reported once. */
  report(message, details = {}) {
    if (this.#reported.has(message) || this.#reported.size >= MOST_REPORTS) return;
    this.#reported.add(message);
    reportError(this.node, message, details);
  }

  /** Apply one assignment. `number` is the node's, or null for a field or an eventOut of the Script itself. */
  #apply(number, name, encoded) {
    const world = this.#world;
    const node = number === null ? this.node : world.codec.node(number);
    checkDeclared(node, name);
    const field = node.getField(name);
    const isEvent = number === null ? field.isOutput() : field.isInput();
    let value;
    try {
      value = world.codec.decode(encoded, field.getTypeName(), world.quickjs.packed);
    } catch (error) {
      if (!(error instanceof BadValue)) throw error;
      if (isEvent) this.report(`the value that the Script gave to '${name}' ${error.message}`);
      return;
    }
    if (number !== null) {
      world.noteDirectEvent(node, name);
      if (isEvent) post(node, field, value);
      else field.setValue(value);
    } else if (isEvent) {
      world.emit(node, field, value);
    } else {
      field.set(value);
    }
  }
}
