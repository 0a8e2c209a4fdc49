// The faults that are found in the browser while a world plays. The frame is not trusted, so the list is bounded.

import { text } from "./dom.js";

export const MOST_OF_A_KIND = 50; // Each kind has its own bound, so that many of one hide none of another.
const LONGEST_MESSAGE = 400;

/**
 * @typedef {object} Fault
 * @property {"script" | "file" | "absent" | "loss"} kind A Script's error, a file that cannot be fetched or used,
 *   a URL that leads to no file of the site, or something that a file lost when it was published.
 * @property {string} file The address of the file that has failed, or that holds the Script. It may be empty.
 * @property {string} message
 * @property {string} [script] The Script's DEF name, which may be empty.
 * @property {string} [handler] The function that was called, which may be empty.
 * @property {number | null} [line] The line within the Script's program, or for a loss within the original file.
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
  const sameKind = [...faults.values()].filter(({ kind }) => kind === fault.kind);
  // That no Script runs any more is told even after many errors.
  const most = fault.stopped ? 2 * MOST_OF_A_KIND : MOST_OF_A_KIND;
  if (faults.has(key) || sameKind.length >= most) return;
  faults.set(key, fault);
  tellListeners();
}

const lineOrNull = (line) => (Number.isInteger(line) ? line : null);

function addScriptError({ file, message, script, handler, line, stopped }) {
  addFault({
    kind: "script",
    file: text(file),
    message: text(message, LONGEST_MESSAGE),
    script: text(script),
    handler: text(handler),
    line: lineOrNull(line),
    stopped: stopped === true,
  });
}

function addFileError({ file, message }) {
  addFault({ kind: "file", file: text(file), message: text(message, LONGEST_MESSAGE) });
}

function addAbsentFile({ url }) {
  addFault({ kind: "absent", file: text(url), message: "the site does not have this file" });
}

function addLoss({ file, line, message }) {
  addFault({ kind: "loss", file: text(file), line: lineOrNull(line), message: text(message, LONGEST_MESSAGE) });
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
  player.on("file-absent", addAbsentFile);
  player.on("loss", addLoss);
}
