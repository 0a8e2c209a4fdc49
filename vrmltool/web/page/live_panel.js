// Under `vrml view`: the panel that lists the faults of the world, and its button.

import { byId, element, showPanel } from "./dom.js";
import { onFaults } from "./faults.js";

let diagnostics = null; // What `validate` has found, once the server has said it.
let scriptErrors = [];
let staleLabel = "";

function diagnosticItem({ severity, code, message, hint, place, source }) {
  const label = element("strong", { className: severity }, code ? `${severity}[${code}]` : severity);
  const item = element("li", {}, element("code", {}, place ?? ""), element("p", {}, label, ` ${message}`));
  if (source) {
    const [before, marked, after] = source;
    item.append(element("pre", {}, before, element("mark", {}, marked), after));
  }
  if (hint) item.append(element("p", { className: "small" }, hint));
  return item;
}

/** @param {import("./faults.js").Fault} fault */
function asDiagnostic({ file, script, handler, line, message, stopped }) {
  const place = [file, `Script ${script}`.trim(), handler, line && `line ${line} of its program`];
  const hint = stopped ? "The Script no longer runs." : "";
  return { severity: "error", place: place.filter(Boolean).join(", "), message, hint };
}

function showButton(label, className) {
  byId("faults-button").textContent = label;
  byId("faults-button").className = className;
}

function update() {
  const faults = [...scriptErrors, ...(diagnostics ?? [])];
  const list = byId("faults").querySelector("ol");
  list.replaceChildren(...faults.map(diagnosticItem));
  if (staleLabel) {
    showButton(staleLabel, "error");
  } else if (faults.length) {
    const worst = faults[0].severity; // The errors come first.
    const count = faults.filter(({ severity }) => severity === worst).length;
    showButton(count === 1 ? `1 ${worst}` : `${count} ${worst}s`, worst);
  } else if (diagnostics) {
    list.append(element("li", {}, "No faults."));
    showButton("No faults", "");
  } else {
    showButton("Checking…", "");
  }
}

/** With null, the list is emptied because it is not known. */
export function showDiagnostics(found) {
  diagnostics = found;
  update();
}

/**
 * Say why the scene is not that of the last save, or with "" that it is. The panel opens or closes on a change.
 * A `label` takes the place of the number of faults on the button.
 */
export function showStale(why, label = "") {
  const notice = byId("stale");
  const wasStale = !notice.hidden;
  const isStale = Boolean(why);
  if (isStale !== wasStale) showPanel("faults", isStale);
  notice.textContent = why;
  notice.hidden = !isStale;
  if (label === staleLabel) return;
  staleLabel = label;
  update();
}

onFaults((faults) => {
  scriptErrors = faults.filter(({ kind }) => kind === "script").map(asDiagnostic);
  update();
});
