// The Browser as a node, as blaxxun Contact has it. simulation/scripts/browser_node.py declares its fields.

import { worldAddress } from "../addresses.js";
import { activeLayer, browser } from "../browser.js";
import { namedNode } from "../fields.js";
import { pose, setPose } from "../navigation/pose.js";
import { collides, hasGravity, setChosenMode, setCollision, setGravity } from "../navigation/state.js";
import { myAvatarUrl, myName, sendGesture, setMyAvatar, setMyName } from "../room/my_avatar.js";
import { Rotation4, Vector3, X3D } from "../x3d.js";
import { BROWSER_DEFAULTS, CONTACT_TYPES, VERSION } from "./bindings.js";
import { post } from "./events.js";
import { contactTypes } from "./interfaces.js";

export const BINDABLE = ["Viewpoint", "NavigationInfo", "Background", "Fog"];
const AVATAR_SIZE = { collisionDistance: 0.25, avatarHeight: 1.6, stepOverSize: 0.75 };

const navigationInfo = () => activeLayer().getNavigationInfo();
const avatarSizes = () => Object.assign(Object.values(AVATAR_SIZE), [...navigationInfo()._avatarSize]);
const stackOf = (kind) => activeLayer()[`get${kind}Stack`]().get().slice(1);

/** The standard nodes of a type under some values of a field, in order. */
export function nodesOfType(type, values, seen = new Set()) {
  const found = [];
  for (const value of values) {
    const node = value && X3D.X3DCast(X3D.X3DConstants.X3DNode, value);
    if (!node || seen.has(node)) continue;
    seen.add(node);
    if (node instanceof X3D.X3DGroupingNode) found.push(...nodesOfType(type, node._children, seen));
    else if (node.getTypeName() === type) found.push(node);
  }
  return found;
}

/** The visitor can still choose another way of moving. */
function setMode(mode) {
  setChosenMode(null);
  navigationInfo()._type = new X3D.MFString(mode.toUpperCase(), "ANY");
}

/** The fields that stand for state elsewhere. Values are in the form that a field's `set` takes. */
const GETTERS = {
  name: () => "vrmltool",
  version: () => VERSION,
  worldUrl: () => worldAddress.split("/").at(-1),
  time_changed: () => browser.getCurrentTime(),
  windowSize: () => new X3D.Vector2(innerWidth, innerHeight),
  windowAspect: () => innerWidth / innerHeight,
  viewpointPosition: () => pose().position,
  viewpointOrientation: () => pose().orientation,
  viewpoints: () => nodesOfType("Viewpoint", browser.currentScene.rootNodes),
  myAvatarName: () => myName,
  myAvatarURL: () => myAvatarUrl,
  sharedZone: () => namedNode(browser.currentScene, "SharedZone")?.getValue() ?? null,
  gravity: () => hasGravity,
  collisionDetection: () => collides,
  soundEnabled: () => !browser.getBrowserOption("Mute"),
  navigationMode: () => navigationInfo()._type[0]?.toUpperCase() ?? "WALK",
};
const SETTERS = {
  viewpointPosition: (position) => setPose({ position: new Vector3(...position), orientation: null }),
  viewpointOrientation: (orientation) => setPose({ position: null, orientation: new Rotation4(...orientation) }),
  myAvatarName: setMyName,
  myAvatarURL: setMyAvatar,
  myAvatarGesture: sendGesture,
  gravity: setGravity,
  collisionDetection: setCollision,
  soundEnabled: (isOn) => browser.setBrowserOption("Mute", !isOn),
  navigationMode: setMode,
};
for (const [name, field] of Object.entries({ headlight: "headlight", walkSpeed: "speed", visibilityLimit: "visibilityLimit" })) {
  GETTERS[name] = () => navigationInfo().getField(field).getValue();
  SETTERS[name] = (value) => navigationInfo().getField(field).setValue(value);
}
for (const [index, name] of Object.keys(AVATAR_SIZE).entries()) {
  GETTERS[name] = () => avatarSizes()[index];
  SETTERS[name] = (size) => navigationInfo()._avatarSize.setValue(Object.assign(avatarSizes(), { [index]: size }));
}
for (const kind of BINDABLE) {
  GETTERS[`bound${kind}`] = () => stackOf(kind).at(-1) ?? null;
  GETTERS[`bound${kind}Stack`] = () => stackOf(kind).slice(0, -1);
  SETTERS[`bound${kind}`] = (sent) => {
    const node = sent && X3D.X3DCast(X3D.X3DConstants[kind], sent);
    if (node) post(node, node._set_bind, true);
  };
}

function newNode() {
  const declarations = CONTACT_TYPES.Browser.map(([name, access, type]) => {
    const value = access === "exposedField" ? new X3D[type]().toVRMLString() : "";
    return `${access} ${type} ${name} ${value}`;
  });
  const [instance] = browser.createVrmlFromString(`PROTO Browser [ ${declarations.join("\n")} ] { Group { } } Browser { }`);
  return instance.getValue();
}

export class BrowserNode {
  node = newNode();
  #getters;
  #sent = new Map(); // A copy of the value that each routed field has last sent.
  #echoes = new Set(); // The fields whose next event is our own, and so is not to be acted on.
  #shownViewpoints = new WeakSet();

  /** @param {number} startTime */
  constructor(startTime) {
    const node = this.node;
    contactTypes.set(node, "Browser");
    this.#getters = { ...GETTERS, worldStartTime: () => startTime };
    for (const [name, value] of Object.entries(BROWSER_DEFAULTS)) node.getField(name).set(value);
    for (const [name, set] of Object.entries(SETTERS)) {
      const field = node.getField(name);
      field.addFieldCallback(this, () => {
        if (!this.#echoes.delete(name)) set(field.getValue());
      });
    }
    const avatarNodes = node.getField("set_myAvatarNodes");
    avatarNodes.addFieldCallback(this, () => post(node, node.getField("myAvatar"), avatarNodes[0]?.getValue() ?? null));
  }

  /** A field of X_ITE that has the present value. */
  read(name) {
    const field = this.node.getField(name);
    if (!Object.hasOwn(this.#getters, name)) return field;
    const value = this.#getters[name]();
    if (name === "boundViewpoint" && value) this.#shownViewpoints.add(value);
    const present = field.create();
    present.set(value);
    return present;
  }

  /** In Contact, `Browser.boundViewpoint.position = p` puts the viewer at p, wherever they had walked to. */
  noteDirectEvent(node, name) {
    if (this.#shownViewpoints.has(node) && ["position", "orientation"].includes(name)) node.resetUserOffsets();
  }

  /** Send each routed field that has not sent its present value. */
  sense() {
    for (const name of Object.keys(this.#getters)) {
      const field = this.node.getField(name);
      if (!field.getOutputRoutes().size) continue;
      const present = this.read(name);
      if (name === "time_changed") browser.addBrowserEvent();
      if (this.#sent.get(name)?.equals(present)) continue;
      this.#sent.set(name, present);
      this.#echoes.add(name);
      post(this.node, field, present.getValue());
    }
  }
}
