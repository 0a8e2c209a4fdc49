// Choosing a viewpoint by the list, by a key or by the address, which the other two keep up to date.

import { byId, element, text } from "./dom.js";
import { closeNotice, notify } from "./notice.js";
import { isEmbedded } from "./windows.js";

const MOST_VIEWPOINTS = 1000;
export const START = ""; // This name stands for the view with which the world opens.

let names = [];
let current = -1; // The index of the name of the viewpoint at which the visitor last was.

export const isVisitorsDoing = () => navigator.userActivation?.isActive !== false;

/** The name of the viewpoint in a URL's fragment. */
export function viewpointIn(fragment = location.hash) {
  try {
    return decodeURIComponent(fragment.slice(1));
  } catch {
    return fragment.slice(1);
  }
}

/** A list reports no choice of the entry that it shows, so it shows its heading once the visitor has moved away. */
export function showViewpoints({ list, bound, isThere }) {
  const entries = Array.isArray(list) ? list.slice(0, MOST_VIEWPOINTS).map(Object) : [];
  const options = entries.map(({ name, label }) => element("option", { value: text(name) }, text(label)));
  const heading = element("option", { disabled: true, hidden: true }, "Viewpoints");
  names = options.map((option) => option.value);
  current = options[bound] ? bound : -1;
  const select = byId("viewpoints");
  select.replaceChildren(heading, ...options);
  select.hidden = !options.length;
  select.selectedIndex = isThere ? current + 1 : 0;
}

/** Only what the visitor does adds to the history, so that a script cannot bury the Back button. */
export function goToViewpoint(player, name) {
  player?.send("viewpoint", { name });
  if (name === viewpointIn() || !isVisitorsDoing()) return;
  closeNotice();
  const address = new URL(location.href);
  address.hash = encodeURIComponent(name);
  // The history of a page with worlds in it is that page's own.
  if (isEmbedded) history.replaceState(null, "", address);
  else history.pushState(null, "", address);
}

/** Go to the viewpoint that Page Down, Page Up, Home or End stands for. Another key does nothing. */
export function goByKey(player, key) {
  const last = names.length - 1;
  const indices = new Map([
    ["PageDown", current < last ? current + 1 : 0],
    ["PageUp", current > 0 ? current - 1 : last],
    ["End", last],
  ]);
  if (key === "Home") {
    goToViewpoint(player, START);
  } else if (indices.has(key) && names.length) {
    current = indices.get(key);
    goToViewpoint(player, names[current]);
  }
}

/** A name that only a script has asked for is not in the address, and is no concern of the visitor's. */
export function showUnknownViewpoint({ name }) {
  if (name === viewpointIn()) notify(`This world has no viewpoint called “${text(name)}”.`);
}
