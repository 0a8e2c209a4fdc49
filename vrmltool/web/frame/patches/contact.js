// What blaxxun Contact added to annex C, for X_ITE. scripting/ecmascript/js/contact.js has the same for our own engine,
// and tests/runtime/scripting/contact_cases.py holds both to the same results.

// @ts-nocheck

import { browser } from "../browser.js";
import { fieldOf } from "../fields.js";
import { pose, setPose } from "../navigation/pose.js";
import { collides, hasGravity, isInWorld, setChosenMode, setCollision, setGravity } from "../navigation/state.js";
import { castRay } from "../rays.js";
import { myAvatarUrl, myName, sendGesture, setMyAvatar, setMyName } from "../room/my_avatar.js";
import { Matrix4, Rotation4, Vector3, X3D } from "../x3d.js";
import { override } from "./override.js";

const { MFNode, SFNode, SFRotation, SFVec2f, SFVec3f } = X3D;
const define = (target, members) => Object.defineProperties(target, Object.getOwnPropertyDescriptors(members));
const wrapped = (node) => (node ? X3D.SFNodeCache.get(node) : null);
const asVector = (value) => new Vector3(value[0], value[1], value[2]);
const asRotation = (value) => new Rotation4(value[0], value[1], value[2], value[3]);

let world = null; // the scene, which is known before its Scripts are initialized
let startTime = 0;
let waitingForWorld = [];

/** Scripts are initialized while their world is still loading, and X_ITE has bound nothing yet. */
const whenInWorld = (act) => (isInWorld ? act() : waitingForWorld.push(act));

export function attachContact(scene) {
  [world, startTime, waitingForWorld] = [scene, Date.now() / 1000, []];
  return () => waitingForWorld.splice(0).forEach((act) => act());
}

/** The world's own nodes of a type, in order, each with the matrix of its first place. */
function placed(Type, values = world?.rootNodes ?? [], matrix = new Matrix4(), seen = new Set()) {
  return [...values].flatMap((value) => {
    const node = value && X3D.X3DCast(X3D.X3DConstants.X3DNode, value);
    if (!node || seen.has(node) || !seen.add(node)) return [];
    if (!(node instanceof X3D.X3DGroupingNode)) return node instanceof Type ? [{ node, matrix }] : [];
    return placed(Type, node._children, node.getMatrix?.().copy().multRight(matrix) ?? matrix, seen);
  });
}
const nodesOfType = (Type) => placed(Type).map(({ node }) => node);

function stackOf(kind) {
  return isInWorld ? browser.getActiveLayer()[`get${kind}Stack`]().get().slice(1) : nodesOfType(X3D[kind]).slice(0, 1);
}

const defaultNavigation = browser.getPrivateScene().createNode("NavigationInfo").getValue();
const navigationInfo = () => (isInWorld ? browser.getActiveLayer().getNavigationInfo() : (stackOf("NavigationInfo")[0] ?? defaultNavigation));

function place() {
  if (isInWorld) return pose();
  const [first, position, orientation] = [placed(X3D.Viewpoint)[0], new Vector3(0, 0, 10), new Rotation4()];
  if (first) new Matrix4().set(first.node.getPosition(), first.node.getOrientation()).multRight(first.matrix).get(position, orientation);
  return { position, orientation };
}

// The fields that stand for state elsewhere: each has a type, a getter and perhaps a setter.
const COMPUTED = {
  time_changed: ["SFTime", () => browser.getCurrentTime()],
  worldStartTime: ["SFTime", () => startTime],
  worldUrl: ["SFString", () => browser.getBaseURL()],
  windowSize: ["SFVec2f", () => new SFVec2f(innerWidth, innerHeight)],
  windowAspect: ["SFFloat", () => innerWidth / innerHeight],
  viewpointPosition: ["SFVec3f", () => new SFVec3f(...place().position), (to) => move({ position: asVector(to) })],
  viewpointOrientation: ["SFRotation", () => new SFRotation(...place().orientation), (to) => move({ orientation: asRotation(to) })],
  viewpoints: ["MFNode", () => new MFNode(...nodesOfType(X3D.Viewpoint).map(wrapped))],
  myAvatarName: ["SFString", () => myName, (name) => setMyName(String(name))],
  myAvatarURL: ["SFString", () => myAvatarUrl, (url) => setMyAvatar(String(url))],
  sharedZone: ["SFNode", () => world?.namedNodes.get("SharedZone") ?? null],
  gravity: ["SFBool", () => hasGravity, setGravity],
  collisionDetection: ["SFBool", () => collides, setCollision],
  soundEnabled: ["SFBool", () => !browser.getBrowserOption("Mute"), (on) => browser.setBrowserOption("Mute", !on)],
  headlight: ["SFBool", () => navigationInfo()._headlight.valueOf(), (on) => (navigationInfo()._headlight = on)],
  walkSpeed: ["SFFloat", () => navigationInfo()._speed.valueOf(), (speed) => (navigationInfo()._speed = speed)],
  visibilityLimit: ["SFFloat", () => navigationInfo()._visibilityLimit.valueOf(), (far) => (navigationInfo()._visibilityLimit = far)],
  navigationMode: ["SFString", () => navigationInfo()._type[0]?.toUpperCase() ?? "WALK", setMode],
};
for (const kind of ["Viewpoint", "NavigationInfo", "Background", "Fog"]) {
  COMPUTED[`bound${kind}`] = ["SFNode", () => shown(stackOf(kind).at(-1)), (node) => node && (node.set_bind = true)];
  COMPUTED[`bound${kind}Stack`] = ["MFNode", () => new MFNode(...stackOf(kind).slice(0, -1).map(wrapped))];
}
["collisionDistance", "avatarHeight", "stepOverSize"].forEach((name, at) => {
  const sizes = () => Object.assign([0.25, 1.6, 0.75], [...navigationInfo()._avatarSize]);
  COMPUTED[name] = ["SFFloat", () => sizes()[at], (size) => (navigationInfo()._avatarSize = Object.assign(sizes(), { [at]: size }))];
});

// X_ITE has no switch for collision detection.
override(X3D.Layer.prototype, "constrainTranslation", (constrain, way, ...rest) => (collides ? constrain(way, ...rest) : way));

function move(to) {
  whenInWorld(() => setPose(to));
}

/** The visitor can still choose another way of moving. */
function setMode(mode) {
  setChosenMode(null);
  navigationInfo()._type = new X3D.MFString(String(mode).toUpperCase(), "ANY");
}

/** In Contact, `Browser.boundViewpoint.position = p` puts the viewer at p, wherever they had walked to. */
const shownViewpoints = new WeakSet();
function shown(node) {
  if (node instanceof X3D.Viewpoint) shownViewpoints.add(node);
  return wrapped(node);
}
function returnOnDirectEvent(node) {
  for (const field of [node._position, node._orientation]) {
    field.addFieldCallback(shown, () => shownViewpoints.has(node) && !field.getInputRoutes().size && node.resetUserOffsets());
  }
}
// X_ITE would keep the visitor's offset from a Viewpoint that a Script moves.
override(X3D.Viewpoint.prototype, "initialize", function (initialize) {
  initialize();
  returnOnDirectEvent(this);
});

// The Browser as a node, so that routes can lead from it. The fields that are not computed keep what they are given.
const STORED = `SFInt32 myAvatarGesture 0, SFBool viewpointAnimation TRUE,
  SFString renderMode "Gouraud", SFBool showMyAvatar FALSE, SFNode myAvatar NULL,
  SFNode boundAvatar NULL, SFNode event NULL, SFVec3f followDolly 0 0 0, SFVec3f followOrbit 0 0 0,
  SFVec3f followPan 0 0 0, SFInt32 eventMask 0, MFNode myAvatarNodes [], MFNode protoScenes [],
  MFNode overTouchSensors [], MFNode activeVisibilitySensors []`.split(/,\s+/);
const declarations = [
  ...STORED.map((line) => `exposedField ${line}`),
  ...Object.entries(COMPUTED).map(([name, [type]]) => `exposedField ${type} ${name} ${new X3D[type]().toVRMLString()}`),
];
const [browserNode] = browser.createVrmlFromString(`PROTO Browser [ ${declarations.join("\n")} ] { Group { } } Browser { }`);
const stored = (name) => browserNode.getValue().getField(name);

const ownField = (word) => [word, word.replace(/^set_|_changed$/, "")].find((name) => name in COMPUTED || STORED.some((line) => line.split(" ")[1] === name));
const read = (name) => (COMPUTED[name]?.[1] ?? (() => browserNode[name]))();
function write(name, value) {
  if (name === "myAvatarGesture") sendGesture(value | 0);
  if (name in COMPUTED) COMPUTED[name][2]?.(value);
  else browserNode[name] = value;
}

const unsent = new Set(); // A new route gets the present value once, even if it has not changed.
browser._sensorEvents.addFieldCallback("contact", () => {
  for (const name of isInWorld ? Object.keys(COMPUTED) : []) {
    if (!stored(name).getOutputRoutes().size) continue;
    const now = stored(name).create();
    now.setValue(read(name));
    if (unsent.delete(name) || !now.equals(stored(name))) stored(name).setValue(now);
    if (name === "time_changed") browser.addBrowserEvent();
  }
});
for (const service of ["addRoute", "deleteRoute"]) {
  // X_ITE takes only nodes as the ends of a route, and Contact also the Browser.
  override(X3D.X3DBrowser.prototype, service, (change, from, eventOut, to, eventIn) => {
    const asNode = (end) => (end instanceof X3D.X3DBrowser ? browserNode : end);
    if (from instanceof X3D.X3DBrowser) unsent.add(ownField(eventOut));
    change(asNode(from), eventOut, asNode(to), eventIn);
    browser.addBrowserEvent();
  });
}

// These fields take the place of X_ITE's own only for Scripts, which see the browser through a proxy.
const additions = {};
for (const name of [...Object.keys(COMPUTED), ...STORED.map((line) => line.split(" ")[1])]) {
  const title = name[0].toUpperCase() + name.slice(1);
  Object.assign(additions, { [`get${title}`]: () => read(name), [`set${title}`]: (value) => write(name, value) });
}
const CAPABILITIES = [1, 0, 1, 2 ** 28, 2 ** 28, 1, 1, 1, 4096, 4096, 0, 8, 2 ** 28, 2 ** 28, 2 ** 18, 2 ** 18];
const RELATIVE_MOVE = 4;
const HIT = `PROTO RayHitInfo [ exposedField SFVec3f hitPoint 0 0 0  exposedField SFVec3f hitPointLocal 0 0 0
  exposedField SFVec3f hitNormal 0 0 1  exposedField MFNode hitPath [ ] ] { Group { } } RayHitInfo { }`;
const hitProto = browser.createVrmlFromString(HIT)[0].getValue().getExecutionContext();

for (const name of ["setBspLoadingMode", "setBspMode", "setFocus", "setOption", "setUnloadMode"]) additions[name] = () => {};
Object.assign(additions, {
  getTime: () => browser.getCurrentTime(),
  getHeadLight: additions.getHeadlight,
  getThirdPersonView: additions.getShowMyAvatar,
  setThirdPersonView: additions.setShowMyAvatar,
  showMyAvatar: additions.setShowMyAvatar,
  getZFar: additions.getVisibilityLimit,
  getZNear: () => read("collisionDistance") / 2,
  getWindowSizeX: () => innerWidth,
  getWindowSizeY: () => innerHeight,
  getCap: (which) => CAPABILITIES[which] ?? 0,
  getOption: () => "",
  getInstallDirectory: () => "",
  getWorldBaseURL: () => new URL(".", browser.getBaseURL()).href,
  isKeyPressed: () => false,
  prefetch: () => 0,
  getScript() {
    return wrapped(this.getScriptNode());
  },
  loadURLrel(...values) {
    this.loadURL(...values);
  },
  getViewpointByValue(position, orientation) {
    position.assign(read("viewpointPosition"));
    orientation.assign(read("viewpointOrientation"));
  },
  setViewpointByValue(position, orientation, mode) {
    const [to, from] = [{ position: asVector(position), orientation: asRotation(orientation) }, place()];
    if (mode & RELATIVE_MOVE) {
      from.orientation.multVecRot(to.position).add(from.position);
      to.orientation.multRight(from.orientation);
    }
    move(to);
  },
  computeRayHit(start, end, within = null) {
    const hit = castRay(asVector(start), asVector(end), within ? [within] : world.rootNodes);
    if (!hit) return null;
    const info = hitProto.createProto("RayHitInfo");
    info.hitPoint = new SFVec3f(...hit.point);
    info.hitPointLocal = new SFVec3f(...hit.matrix.copy().inverse().multVecMatrix(hit.point.copy()));
    info.hitNormal = new SFVec3f(...hit.normal);
    info.hitPath = [...(within ? [] : [root()]), ...hit.path, wrapped(hit.geometry)];
    return define(info, { hitMatrix: new VrmlMatrix(...hit.matrix) });
  },
});

/** X_ITE has a node for the root only once the world is in place. Until then, this one can be read. */
function root() {
  if (isInWorld) return wrapped(browser.getActiveLayer().groupNode);
  return Object.assign(browser.getPrivateScene().createNode("Group"), { children: world.rootNodes });
}

/** The Browser of one Script. X_ITE's own methods keep working on X_ITE's own object. */
function contactBrowser(own) {
  return new Proxy(own, {
    get(_, word) {
      if (typeof word !== "string") return own[word];
      if (word === "getWorld") return root;
      if (Object.hasOwn(additions, word)) return additions[word].bind(own);
      if (ownField(word)) return read(ownField(word));
      return typeof own[word] === "function" && word !== "constructor" ? own[word].bind(own) : own[word];
    },
    set(_, word, value) {
      if (typeof word === "string" && ownField(word)) write(ownField(word), value);
      else own[word] = value;
      return true;
    },
  });
}

const CONTACT_WORDS = new RegExp(`\\bBrowser\\s*\\.\\s*(set_)?(${[...Object.keys(additions), ...Object.keys(COMPUTED)].join("|")})\\b`);
// A Script's variables have to be known before its global object is made.
override(X3D.Script.prototype, "initialize__", function (initialize, code) {
  const isVrmlScript = /^\s*vrmlscript:/i.test(this._url[0]) || CONTACT_WORDS.test(code);
  this.variables = variablesOf(code, isVrmlScript);
  return initialize(code);
});
// Each Script gets Contact's Browser and VrmlMatrix, and its undeclared variables for itself.
override(X3D.Script.prototype, "createGlobalObject", function (create) {
  const globals = create();
  const own = Object.create(globals, { Browser: { value: contactBrowser(globals.Browser) }, VrmlMatrix: { value: VrmlMatrix } });
  for (const name of this.variables ?? []) if (!(name in own)) own[name] = undefined;
  return own;
});

/**
 * The words of a program that may be variables. In X_ITE one that is not declared would be shared by all Scripts, or
 * be the window's `location` or `name`. In VRMLScript it is also no error to read one that was never assigned.
 */
function variablesOf(code, isVrmlScript) {
  const found = (pattern) => [...code.matchAll(pattern)].map((match) => match[1]);
  const assigned = found(/(?<![\w$.])([A-Za-z_$][\w$]*)\s*=(?!=)/g);
  const unknown = isVrmlScript ? found(/(?<![\w$.])([A-Za-z_$][\w$]*)/g).filter((word) => !(word in window)) : [];
  const functions = new Set([...found(/\bfunction\s+([\w$]+)/g), "arguments"]);
  return [...new Set([...assigned, ...unknown])].filter((word) => !functions.has(word));
}

function copyOf(instance) {
  if (instance) return SFNode.prototype.copy.call(this, instance);
  const [node, twin] = [this.getValue(), this.getValue().create(this.getValue().getExecutionContext())];
  for (const field of node.getPredefinedFields()) {
    if (field.isInitializable()) twin.getField(field.getName()).setValue(field);
  }
  twin.setup();
  return wrapped(twin);
}

// In Contact, the children that a Script adds can be read at once.
override(MFNode.prototype, "setValue", function (setValue, value) {
  setValue(value);
  if (this.getName() !== "addChildren") return;
  for (const group of this.getParents()) if (group instanceof X3D.X3DGroupingNode && group.isInitialized()) group.set_addChildren__();
});

// Annex C has a matrix as four rows. X_ITE and Contact have it as 16 numbers.
class VrmlMatrix extends X3D.VrmlMatrix {}
for (const row of [0, 1, 2, 3]) {
  Object.defineProperty(VrmlMatrix.prototype, row, {
    get() {
      const numbers = this.getValue();
      const cell = (at) => ({ get: () => numbers[4 * row + at], set: (value) => (numbers[4 * row + at] = Number(value)) });
      return Object.defineProperties(Object(numbers[row]), { ...[0, 1, 2, 3].map(cell) });
    },
    set(value) {
      this.getValue()[row] = Number(value);
    },
  });
}

const TRANSFORM_FIELDS = ["translation", "rotation", "scale", "scaleOrientation", "center"];
const contactsNode = define(Object.create(SFNode.prototype), {
  copy: copyOf,
  getType() {
    return this.getNodeTypeName();
  },
  getName() {
    return this.getNodeName();
  },
  hasEventIn(name) {
    return Boolean(fieldOf(this, String(name))?.isInput());
  },
  hasEventOut(name) {
    return Boolean(fieldOf(this, String(name))?.isOutput());
  },
  getEventIn(name) {
    return this.hasEventIn(name) ? fieldOf(this, String(name)).valueOf() : null;
  },
  getEventOut(name) {
    return this.hasEventOut(name) ? this[name] : null;
  },
  getBBox() {
    const box = X3D.X3DCast(X3D.X3DConstants.X3DNode, this)?.getBBox?.(new X3D.Box3()) ?? new X3D.Box3();
    const [low, high] = [new Vector3(), new Vector3()];
    box.getExtents(low, high);
    return new X3D.MFVec3f(new SFVec3f(...low), new SFVec3f(...high));
  },
  getMatrix() {
    const matrix = new VrmlMatrix();
    if (TRANSFORM_FIELDS.every((name) => this.hasEventIn(name))) matrix.setTransform(...TRANSFORM_FIELDS.map((name) => this[name]));
    return matrix;
  },
  setMatrix(matrix) {
    if (!TRANSFORM_FIELDS.every((name) => this.hasEventIn(name))) return false;
    const parts = [new SFVec3f(), new SFRotation(), new SFVec3f()];
    matrix.getTransform(...parts);
    [this.translation, this.rotation, this.scale, this.scaleOrientation, this.center] = [...parts, new SFRotation(), new SFVec3f()];
    return true;
  },
});

// X_ITE needs its own getName, getType and copy, but only on fields. The objects that Scripts get for nodes are others.
override(X3D.SFNodeCache, "set", (set, node, handle) => set(node, Object.setPrototypeOf(handle, contactsNode)));

// Moves the vertices of a skeleton. `groups` has the depth of each bone, and the start and the end of its vertices.
X3D.MFVec3f.prototype.setByVertexTransform = function (points, groups, ...transforms) {
  if (!this.length) this.setValue(points);
  const [source, moved, matrices] = [points.getValue(), this.getValue(), []];
  const point = new Vector3();
  for (let bone = 0; 3 * bone + 2 < groups.length; bone++) {
    const [depth, start, end] = [0, 1, 2].map((at) => groups[3 * bone + at]);
    const parts = transforms.map((list) => (bone < list?.length ? list[bone].getValue() : undefined));
    const matrix = (matrices[depth] = new Matrix4().set(...TRANSFORM_FIELDS.map((_, at) => parts[at])));
    if (matrices[depth - 1]) matrix.multRight(matrices[depth - 1]);
    for (let at = Math.max(start, 0); at < Math.min(end, points.length, this.length); at++) {
      moved.set([...matrix.multVecMatrix(point.set(...source.subarray(3 * at, 3 * at + 3)))], 3 * at);
    }
  }
  this.addEvent();
};
