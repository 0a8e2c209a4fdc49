// Keeps the page's controls up to date, and adapts each node that becomes bound.

import { activeLayer, browser } from "../browser.js";
import { post } from "../channel.js";
import "../patches/navigation_types.js";
import { hasThingsToClick } from "../patches/pointing.js";
import "../patches/viewers.js";
import { soundState } from "../sound.js";
import { chooseMode, fitToScale, useStatedSpeed } from "./modes.js";
import { hasBoundView, hasFramedView } from "./place.js";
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

/** The page's list, the index of the bound Viewpoint in it, and whether the visitor still has that view. */
function viewpointChoices() {
  const listed = listedViewpoints();
  const list = listed.map(({ name, label }) => ({ name, label }));
  const bound = listed.findIndex(({ node }) => node === activeLayer().getViewpoint());
  if (!start.framed) return { list, bound, isThere: hasBoundView() };
  list.unshift({ name: "", label: "Overview" });
  if (hasFramedView()) return { list, bound: 0, isThere: true };
  return { list, bound: bound + 1, isThere: bound >= 0 && hasBoundView() };
}

export function updateControls() {
  if (!isInWorld) return;
  const viewpoint = activeLayer().getViewpoint();
  const navigation = activeLayer().getNavigationInfo();
  if (hasChanged("viewpoint", viewpoint)) fitViewpoint();
  if (hasChanged("navigation", navigation)) {
    fitToScale();
    useStatedSpeed();
    chooseMode();
  }

  postIfChanged("viewpoints", viewpointChoices());
  const allowed = [...navigation._availableViewers];
  postIfChanged("modes", { mode: browser.getCurrentViewer(), allowed, canClick: hasThingsToClick() });
  postIfChanged("sound", soundState());
}

setInterval(updateControls, MILLISECONDS_BETWEEN_UPDATES);
