// Under `vrml view`, a frame tells the page where the visitor is, and the frame of the next version puts them there.

import { activeLayer, browser } from "../browser.js";
import { post } from "../channel.js";
import { Rotation4, Vector3 } from "../x3d.js";
import { pose, setPose } from "./pose.js";
import { chosenMode, hasWalked, setChosenMode, setWalked, start } from "./state.js";
import { allViewpoints, extentOf, worldViewpoints } from "./viewpoints.js";

const MOST_GROWTH = 2; // A model that grows or shrinks by more than this factor would leave the picture.

const labelOf = (node) => JSON.stringify([node.getName(), node._description.getValue()]);

function currentPlace() {
  const viewpoint = activeLayer().getViewpoint();
  const label = labelOf(viewpoint);
  const { position, orientation } = pose();
  const hasTurned = Math.abs(viewpoint._orientationOffset.getValue().angle) > 1e-4;
  return {
    viewpoint: {
      name: viewpoint.getName(),
      label,
      rank: viewpointsLabelled(label).indexOf(viewpoint),
      isDefault: viewpoint === activeLayer().defaultViewpoint,
    },
    hasMoved: hasTurned || viewpoint._positionOffset.getValue().norm() > 0,
    position: [...position],
    orientation: [...orientation],
    framed: Boolean(start.framed),
    box: start.box,
    mode: chosenMode,
    hasWalked,
  };
}

function viewpointsLabelled(label) {
  return worldViewpoints().filter((node) => labelOf(node) === label);
}

/** Report the place now, and after each frame that changes it. */
export function reportPlace() {
  let lastSent = "";
  function report() {
    const place = currentPlace();
    const text = JSON.stringify(place);
    if (text !== lastSent) post("place", { place });
    lastSent = text;
  }
  report();
  browser.finishedEvents().addFieldCallback("place", report);
}

/** A Viewpoint is known by its name and description, and among those that have the same by its rank. */
function sameViewpoint({ name, label, rank, isDefault }) {
  if (isDefault) return undefined;
  const sameLabel = viewpointsLabelled(label)[rank];
  if (sameLabel || !name) return sameLabel;
  return allViewpoints().find((node) => node.getName() === name);
}

/** The position that the visitor keeps, or null if the start of this version serves them better. */
function keptPosition(place) {
  const position = new Vector3(...place.position);
  // 1. A world that has gained or lost its own start opens at the new one.
  if (place.framed !== Boolean(start.framed)) return null;
  if (!place.framed) return position;

  // 2. The camera follows a framed model that has been rescaled or moved far, and so shows it as before.
  const before = extentOf(place.box);
  const now = extentOf(start.box);
  if (!before.size || !now.size) return null;
  const growth = now.size / before.size;
  const isAlike = Math.max(growth, 1 / growth) <= MOST_GROWTH && now.centre.distance(before.centre) <= now.size;
  if (isAlike) return position;
  return position.subtract(before.centre).multiply(growth).add(now.centre);
}

/** Call this when the visitor stands at the start of the new version. */
export async function returnToPlace(place) {
  setChosenMode(place.mode);
  const viewpoint = place.framed === Boolean(start.framed) && sameViewpoint(place.viewpoint);
  if (viewpoint && viewpoint !== activeLayer().getViewpoint()) viewpoint._set_bind = true;
  await browser.nextFrame();
  if (!place.hasMoved) {
    // A visitor who stands at a Viewpoint stays with it, also if it has been edited.
    if (viewpoint) viewpoint.resetUserOffsets();
    return;
  }
  const position = keptPosition(place);
  if (!position) return;
  setPose({ position, orientation: new Rotation4(...place.orientation) });
  setWalked(place.hasWalked);
}
