// Opening a page of the site where a link's `target` says. The world chooses the target, so it is not trusted.

import { isVisitorsDoing } from "./viewpoints.js";
import { framesWithin, parentOf, windowsUpward } from "./windows.js";

const MILLISECONDS_BETWEEN_WINDOWS = 1000;
const MILLISECONDS_BETWEEN_LOADS = 200;

/** @type {Map<string, Window>} */
const openedWindows = new Map();
let lastOpened = -Infinity;
/** @type {Map<Window, string>} What each frame is about to load for a Script. */
const wantedUrls = new Map();
/** @type {WeakMap<Window, string>} */
const loadedUrls = new WeakMap();

/** For a plug-in, `_self` was the page with the EMBED, whose IFRAME has `data-was`. A world in a frame was a page itself. */
function ownWindow() {
  return frameElement?.hasAttribute("data-was") ? parentOf(window) : window;
}

/**
 * The nearest frame of a name, in any letter case if none has it exactly. The name of the element counts, and not that
 * of its window, which a sandboxed frame could choose for itself.
 */
function windowNamed(name) {
  const views = windowsUpward();
  const named = views.flatMap(framesWithin).map((frame) => ({ name: frame.name, view: frame.contentWindow }));
  named.push({ name: views.at(-1).name, view: views.at(-1) });
  const exact = named.find((frame) => frame.name === name);
  return (exact ?? named.find((frame) => frame.name.toLowerCase() === name.toLowerCase()))?.view;
}

/**
 * The window that a target means, if there is one. With no target, a world takes the place of this one.
 * @returns {Window | undefined}
 */
export function windowOf(target, leadsToWorld) {
  switch (target.toLowerCase()) {
    case "":
      return leadsToWorld ? window : ownWindow();
    case "_self":
      return ownWindow();
    case "_parent":
      return parentOf(ownWindow());
    case "_top":
      return windowsUpward().at(-1);
    case "_blank":
      return undefined;
    default:
      return windowNamed(target);
  }
}

function shows(view, url) {
  try {
    return view.location.href === url;
  } catch {
    return false; // A browser's error page has another origin.
  }
}

/**
 * A Script may ask in every frame of an animation. Its last wish counts, and adds nothing to the history.
 * @param {Window} view
 * @param {string} url
 */
export function replaceSoon(view, url) {
  const isWaiting = wantedUrls.has(view);
  wantedUrls.set(view, url);
  if (isWaiting) return;
  setTimeout(() => {
    const wanted = wantedUrls.get(view);
    wantedUrls.delete(view);
    if (view.closed || (loadedUrls.get(view) === wanted && shows(view, wanted))) return;
    loadedUrls.set(view, wanted);
    view.location.replace(wanted);
  }, MILLISECONDS_BETWEEN_LOADS);
}

/**
 * Show a page in a window of its own, which later links with that target use again. This returns whether it could.
 * A window needs a click or a key, and opening it uses that up.
 */
export function openWindow(url, target) {
  const now = performance.now();
  if (!isVisitorsDoing() || now - lastOpened < MILLISECONDS_BETWEEN_WINDOWS) return false;
  lastOpened = now;
  const earlier = openedWindows.get(target);
  if (earlier && !earlier.closed) {
    earlier.location.href = url;
    earlier.focus();
    return true;
  }
  // Given the name, the browser would look for a window that has it, the sandboxed frame included.
  const opened = open(url, "_blank");
  if (opened && target.toLowerCase() !== "_blank") openedWindows.set(target, opened);
  return Boolean(opened);
}
