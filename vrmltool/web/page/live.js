// Under `vrml view`: the diagnostics of the world, and its new version whenever a file is saved.

import { byId, element, showPanel } from "./dom.js";
import { openSocket, SITE } from "./site.js";

const SECONDS_BETWEEN_TRIES = 2;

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

function showDiagnostics(diagnostics) {
  const list = byId("faults").querySelector("ol");
  const button = byId("faults-button");
  if (!diagnostics.length) {
    list.replaceChildren(element("li", {}, "No faults."));
    button.className = "";
    button.textContent = "No faults";
    return;
  }
  list.replaceChildren(...diagnostics.map(diagnosticItem));
  const worst = diagnostics[0].severity; // The errors come first.
  const count = diagnostics.filter(({ severity }) => severity === worst).length;
  button.className = worst;
  button.textContent = count === 1 ? `1 ${worst}` : `${count} ${worst}s`;
}

/** Say why the scene is not that of the last save, or with "" that it is. The panel opens or closes on a change. */
function showStale(why) {
  const notice = byId("stale");
  const wasStale = !notice.hidden;
  const isStale = Boolean(why);
  if (isStale !== wasStale) showPanel("faults", isStale);
  notice.textContent = why;
  notice.hidden = !isStale;
}

export function watch(reload) {
  let shown; // This is the status of the version that the page shows.

  function receiveVersion(status) {
    shown ??= status;
    // An old world may always have had syntax errors. A save is broken if it adds some.
    const addsFaults = status.syntaxErrors > shown.syntaxErrors || status.unreadable > shown.unreadable;
    if (document.body.dataset.state !== "failed" && addsFaults) {
      showStale("The last save is broken, so the scene is still the one from before it.");
      return;
    }
    showStale("");
    if (status.version !== shown.version) {
      shown = status;
      reload();
    }
  }

  function receive({ data }) {
    const status = JSON.parse(data);
    if (status.diagnostics) showDiagnostics(status.diagnostics);
    else if (status.trouble) showStale(status.trouble);
    else receiveVersion(status);
  }

  function connect() {
    const socket = openSocket("live", location.pathname.slice(SITE.pathname.length));
    socket.addEventListener("message", receive);
    socket.addEventListener("close", () => setTimeout(connect, SECONDS_BETWEEN_TRIES * 1000));
  }

  connect();
}
