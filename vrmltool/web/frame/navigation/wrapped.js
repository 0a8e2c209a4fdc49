// A world that only inlines the real one opens as that one does. The start file says how deep its bindable nodes lie.

import { activeLayer, browser } from "../browser.js";
import { start } from "./state.js";

const MILLISECONDS_BETWEEN_LOOKS = 500;
const MOST_LOOKS = 40;

const LISTS = {
  Viewpoint: (layer) => [layer.getViewpoints(), layer.getViewpoint()],
  Background: (layer) => [layer.getBackgrounds(), layer.getBackground()],
  Fog: (layer) => [layer.getFogs(), layer.getFog()],
  NavigationInfo: (layer) => [layer.getNavigationInfos(), layer.getNavigationInfo()],
};

const waiting = new Set(); // The types whose nodes have not arrived yet.
let onAllBound = () => {};

/** How many Inlines lie between a node and the top file. A PROTO's nodes count as being where its instance is. */
function depthOf(node) {
  let depth = 0;
  let context = node.getExecutionContext();
  while (context && context !== browser.currentScene) {
    const instance = context.getOuterNode();
    if (!instance) depth += 1;
    context = (instance ?? context).getExecutionContext();
  }
  return depth;
}

/** The node of a type that the world has for its start, if it has arrived. */
export function firstBindable(type) {
  const [list] = LISTS[type](activeLayer());
  const depth = start.wrapped?.[type] ?? 0;
  const ownNodes = list.get().slice(1); // The first is X_ITE's default.
  return ownNodes.find((node) => depthOf(node) === depth);
}

function bindThoseThatArrived() {
  for (const type of waiting) {
    const node = firstBindable(type);
    if (!node) continue;
    waiting.delete(type);
    const [list, bound] = LISTS[type](activeLayer());
    const hasScriptChosen = bound !== list.get()[0];
    if (!hasScriptChosen) node._set_bind = true;
  }
  if (!waiting.size) onAllBound();
}

/**
 * Resolves when the nodes are bound, or after a while. A node that comes later still is bound then. X_ITE never lists
 * one that a Switch hides, so the wait also ends when nothing is loading.
 */
export async function bindWrapped() {
  waiting.clear();
  for (const type of Object.keys(start.wrapped ?? {})) waiting.add(type);
  if (!waiting.size) return;
  for (let look = 0; look < MOST_LOOKS && waiting.size; look += 1) {
    await new Promise((resolve) => {
      onAllBound = () => resolve(null);
      setTimeout(onAllBound, MILLISECONDS_BETWEEN_LOOKS);
    });
    const isLoading = browser._loadCount.getValue() > 0;
    await browser.nextFrame();
    if (!isLoading) break;
  }
  await browser.nextFrame();
}

browser.finishedEvents().addFieldCallback("wrapped", bindThoseThatArrived);
