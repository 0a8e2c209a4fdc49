// The faults that are found in the browser while a world plays. The frame is not trusted, so the list is bounded.

import { text } from "./dom.js";

const MOST_FAULTS = 100;
const LONGEST_MESSAGE = 400;

/**
 * @typedef {object} Fault
 * @property {"script" | "file"} kind
 * @property {string} file The address of the file that has failed, or that holds the Script. It may be empty.
 * @property {string} message
 * @property {string} [script] The Script's DEF name, which may be empty.
 * @property {string} [handler] The function that was called, which may be empty.
 * @property {number | null} [line] The line within the Script's program.
 * @property {boolean} [stopped] Whether the Script no longer runs.
 */

/** @type {Map<string, Fault>} */
const faults = new Map();
const listeners = [];

function tellListeners() {
  for (const listener of listeners) listener([...faults.values()]);
}

/**
 * Call a function with the whole list whenever it changes.
 * @param {(faults: Fault[]) => unknown} listener
 */
export function onFaults(listener) {
  listeners.push(listener);
}

/** @param {Fault} fault */
function addFault(fault) {
  const key = JSON.stringify(fault);
  if (faults.has(key) || faults.size >= MOST_FAULTS) return;
  faults.set(key, fault);
  tellListeners();
}

function addScriptError({ file, message, script, handler, line, stopped }) {
  addFault({
    kind: "script",
    file: text(file),
    message: text(message, LONGEST_MESSAGE),
    script: text(script),
    handler: text(handler),
    line: Number.isInteger(line) ? line : null,
    stopped: stopped === true,
  });
}

function addFileError({ file, message }) {
  addFault({ kind: "file", file: text(file), message: text(message, LONGEST_MESSAGE) });
}

function forgetFaults() {
  faults.clear();
  tellListeners();
}

/**
 * Collect the faults of a player's world. The list starts afresh with each version of the world.
 * @param {import("./player.js").Player} player
 */
export function collectFaults(player) {
  player.on("loading", forgetFaults);
  player.on("script-error", addScriptError);
  player.on("file-error", addFileError);
}
