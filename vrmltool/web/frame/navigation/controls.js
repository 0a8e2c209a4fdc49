// Keeps the page's lists of viewpoints and modes up to date, and adapts each node that becomes bound.

import { activeLayer, browser } from "../browser.js";
import { post } from "../channel.js";
import "../patches/viewers.js";
import { chooseMode, fitToScale } from "./modes.js";
import { isInWorld, start } from "./state.js";
import { fitViewpoint, listedViewpoints } from "./viewpoints.js";

const MILLISECONDS_BETWEEN_UPDATES = 200;

const lastSeen = new Map();

function hasChanged(key, value) {
  const previous = lastSeen.get(key);
  lastSeen.set(key, value);
  return previous !== value;
}

function postIfChanged(type, values) {
  if (hasChanged(type, JSON.stringify(values))) post(type, values);
}

export function updateControls() {
  if (!isInWorld) return;
  const viewpoint = activeLayer().getViewpoint();
  const navigation = activeLayer().getNavigationInfo();
  if (hasChanged("viewpoint", viewpoint)) fitViewpoint();
  if (hasChanged("navigation", navigation)) {
    fitToScale();
    chooseMode();
  }

  const listed = listedViewpoints();
  const list = listed.map(({ name, label }) => ({ name, label }));
  let bound = listed.findIndex(({ node }) => node === viewpoint);
  if (start.framed) {
    list.unshift({ name: "", label: "Overview" });
    bound += 1;
  }
  postIfChanged("viewpoints", { list, bound });
  postIfChanged("modes", { mode: browser.getCurrentViewer(), allowed: [...navigation._availableViewers] });
}

setInterval(updateControls, MILLISECONDS_BETWEEN_UPDATES);
