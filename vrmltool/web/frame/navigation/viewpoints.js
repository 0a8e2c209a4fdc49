// Listing the viewpoints, going to one, and fitting the bound one to the size of the world.

import { activeLayer, browser } from "../browser.js";
import { onMessage, post } from "../channel.js";
import { Rotation4, Vector3 } from "../x3d.js";
import { setPose } from "./pose.js";
import { isInWorld, setWalked, start } from "./state.js";
import { firstBindable } from "./wrapped.js";

export const FARTHEST = 1e5; // X_ITE draws no farther unless it is told to.
const LANDSCAPE = 4 / 3; // A framed world was fitted to a picture of this shape.
const USUAL_NEAR = 0.125; // X_ITE draws nothing nearer than half the avatar's radius.

let framingScale = null; // The factor that the framing last gave to the bound Viewpoint's field of view.

/** The middle and the diagonal of a box, such as that of what is drawn at load. */
export function extentOf(box = []) {
  const low = new Vector3(...box.slice(0, 3));
  const high = new Vector3(...box.slice(3));
  return { centre: low.copy().lerp(high, 0.5), size: low.distance(high) };
}

/** The model turns about the parts in focus, which may be far smaller than the whole. */
function fitToFocus(viewpoint, toLocal) {
  const focus = toLocal.multVecMatrix(new Vector3(...start.focus));
  const eye = toLocal.multVecMatrix(new Vector3(...start.position));
  viewpoint.setCenterOfRotation(focus);
  viewpoint._nearDistance = eye.distance(focus) / 200;
}

/** VRML97 has no centre to turn about and no limit to the size of a world, but X_ITE has both. */
export function fitViewpoint() {
  const { centre, size } = extentOf(start.box);
  if (!size) return;
  const viewpoint = activeLayer().getViewpoint();
  const navigation = activeLayer().getNavigationInfo();
  const toLocal = viewpoint.getModelMatrix().copy().inverse();
  const localCentre = toLocal.multVecMatrix(centre);
  const localSize = size * toLocal.xAxis.norm();
  const reach = 10 * (localSize + localCentre.distance(viewpoint.getUserPosition()));
  viewpoint.setCenterOfRotation(localCentre);
  if (start.focus) fitToFocus(viewpoint, toLocal);
  else if (start.framed) viewpoint._nearDistance = localSize / 200;
  else if (localSize < 100 * navigation.getNearValue()) viewpoint._nearDistance = localSize / 100;
  else if (start.avatarScale > 1) viewpoint._nearDistance = USUAL_NEAR; // A larger avatar must not hide what is near.
  const wouldBeCutOff = reach > FARTHEST && !navigation.getFarValue();
  if (start.framed || wouldBeCutOff) viewpoint._farDistance = reach * 10;
}

export const allViewpoints = () => activeLayer().getViewpoints().get();
export const worldViewpoints = () => allViewpoints().filter((node) => node !== activeLayer().defaultViewpoint);
const descriptionOf = (node) => node._description.getValue().trim();

/** Widen the field of view as far as the stage is narrower than the picture that the world was framed for. */
function fitFramingToStage() {
  const viewpoint = activeLayer().getViewpoint();
  const aspect = Math.min(Math.max(innerWidth / innerHeight || LANDSCAPE, 1), LANDSCAPE);
  const fieldOfView = 2 * Math.atan((Math.tan(start.fieldOfView[0] / 2) * LANDSCAPE) / aspect);
  viewpoint.setFieldOfViewScale(fieldOfView / viewpoint._fieldOfView.getValue());
  framingScale = viewpoint.getFieldOfViewScale();
}

addEventListener("resize", () => {
  // X_ITE resets the factor when the visitor goes to a Viewpoint.
  const isFramed = isInWorld && start.framed && activeLayer().getViewpoint().getFieldOfViewScale() === framingScale;
  if (isFramed) fitFramingToStage();
});

/** Undo all that the visitor has done since the Viewpoint was bound, and stop a model that they have set spinning. */
function returnToBound() {
  const viewpoint = activeLayer().getViewpoint();
  browser.getViewer().disconnect?.();
  setWalked(false);
  viewpoint.transitionStop();
  viewpoint.resetUserOffsets();
}

/** To bind a Viewpoint whose `jump` is FALSE leaves the visitor where they are (6.53), but they have asked to go there. */
async function arriveAt(node) {
  if (node._jump.getValue()) return;
  await browser.nextFrame();
  if (node === activeLayer().getViewpoint()) returnToBound();
}

function travelTo(node) {
  browser.bindViewpoint(activeLayer(), node);
  arriveAt(node);
}

function jumpTo(node) {
  node._set_bind = true;
  arriveAt(node);
}

/** The Viewpoint that the settings start the world at. Its name may be used twice, or be changed by the upgrade. */
function statedViewpoint() {
  if (!start.viewpoint) return undefined;
  const { name, description, pose } = start.viewpoint;
  const likeness = (node) => {
    const back = node._orientation.getValue().multVecRot(new Vector3(0, 0, 1));
    const numbers = [...node._position.getValue(), ...back];
    const hasPose = numbers.every((number, index) => Math.abs(number - pose[index]) <= 1e-3 * (1 + Math.abs(number)));
    return Number(node.getName() === name) + Number(descriptionOf(node) === description.trim()) + Number(hasPose);
  };
  return worldViewpoints().toSorted((one, other) => likeness(other) - likeness(one))[0];
}

/** A stated Viewpoint, or that of a wrapped world, is bound after the load, but acts as one bound from the start. */
export async function arriveAtStart() {
  const stated = statedViewpoint();
  if (stated) {
    stated._set_bind = true;
    await browser.nextFrame();
  }
  const first = stated ?? (start.wrapped?.Viewpoint && firstBindable("Viewpoint"));
  if (first) await arriveAt(first);
}

/** Go to where the world starts. */
export function goHome() {
  const first = statedViewpoint() ?? firstBindable("Viewpoint");
  if (first && !start.framed) {
    travelTo(first);
    return;
  }
  returnToBound();
  if (start.framed) {
    fitFramingToStage();
    setPose({ position: new Vector3(...start.position), orientation: new Rotation4(...start.orientation) });
  } else {
    const standard = activeLayer().defaultViewpoint;
    setPose({ position: standard.getPosition(), orientation: standard.getOrientation() });
  }
}

/** The viewpoints that have a description (6.53), or else those that have a name. */
export function listedViewpoints() {
  const distinct = [...new Set(worldViewpoints())];
  const described = distinct.filter(descriptionOf);
  const listed = described.length ? described : distinct.filter((node) => node.getName());
  return listed.map((node, index) => {
    // A name may be missing or used twice, so a link can give a viewpoint's number instead.
    const isFoundByName = node.getName() && namedViewpoint(node.getName()) === node;
    const name = isFoundByName ? node.getName() : String(index + 1);
    return { node, name, label: descriptionOf(node) || node.getName() };
  });
}

/** An upgrade replaces the characters that VRML97 does not allow in a name, so letters and digits may decide. */
function namedViewpoint(name) {
  const exact = allViewpoints().find((node) => node.getName() === name);
  if (exact) return exact;
  const lettersAndDigits = (text) => text.replace(/[^\p{L}\p{N}]/gu, "");
  const wanted = lettersAndDigits(name);
  if (!wanted) return undefined;
  return allViewpoints().find((node) => lettersAndDigits(node.getName()) === wanted);
}

/** The empty name stands for the world's start. */
export function goToViewpoint({ name, jump }) {
  if (!isInWorld) return;
  if (!name) {
    goHome();
    return;
  }
  const isWanted = (entry, index) => [entry.name, entry.label, String(index + 1)].includes(name);
  const node = namedViewpoint(name) ?? listedViewpoints().find(isWanted)?.node;
  if (!node) post("unknownViewpoint", { name });
  else if (jump) jumpTo(node);
  else travelTo(node);
}

onMessage("viewpoint", goToViewpoint);
