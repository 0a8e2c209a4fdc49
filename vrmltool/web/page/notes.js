// "What does not work" in the About panel, and its badge. The page comes with what was known when it was planned, and
// gets the rest from the faults that are found while the world plays.

import { byId, element } from "./dom.js";
import { MOST_OF_A_KIND, onFaults } from "./faults.js";

const NAMELESS_FOLDERS = /^(_\/)+/; // In an address, these stand for the folders whose names stay private.

/** The last part of a URL, in a form in which its spellings are equal. */
function fileName(url) {
  const [path] = url.trim().split(/[#?]/);
  return unescape(path).split(/[/\\]/).at(-1).toLowerCase();
}

/** Whether the page already says that the site lacks the file. */
function isKnownToBeAbsent(url) {
  const name = fileName(url);
  const missing = [...byId("known-notes").querySelectorAll("code")];
  if (missing.some((code) => fileName(code.textContent) === name)) return true;
  const notes = [...byId("known-notes").children];
  return notes.some((note) => note.textContent.toLowerCase().startsWith(`${name} is left out`));
}

/** @param {import("./faults.js").Fault} fault */
function subjectOf({ kind, file: address, line, script, handler }) {
  const file = address.replace(NAMELESS_FOLDERS, "");
  if (kind !== "script") return line ? `${file}, line ${line}` : file;
  if (!file && !script) return "Scripts";
  const parts = [script ? `Script ${script}` : "A Script"];
  if (file) parts.push(` in ${file}`);
  if (handler) parts.push(`, function ${handler}`);
  if (line) parts.push(`, line ${line} of its program`);
  return parts.join("");
}

/** @param {import("./faults.js").Fault[]} faults */
function showNotes(faults) {
  const items = [];
  const counts = new Map();
  for (const fault of faults) {
    counts.set(fault.kind, (counts.get(fault.kind) ?? 0) + 1);
    if (fault.kind === "absent" && isKnownToBeAbsent(fault.file)) continue;
    items.push(element("li", {}, element("strong", {}, subjectOf(fault)), `: ${fault.message}`));
  }
  if (Math.max(...counts.values()) >= MOST_OF_A_KIND) items.push(element("li", {}, "Further faults are not listed."));
  byId("found-notes").replaceChildren(...items);
  const isWhole = !byId("notes").querySelector("li");
  byId("notes").hidden = isWhole;
  byId("badge").hidden = isWhole;
}

onFaults(showNotes);
