// What blaxxun Contact added to annex C: the Browser as a node, and more methods of Browser, SFNode and MFVec3f.

/* global NodeObject, TYPES, Vec3f, X3D_BROWSER, ask, browserMethods, create, current, defineProperty, findField,
   isOffered, matrixOf, max, min, nodeFor, now, slotFor, toJson, withParts, xyz */
/* exported UNASSIGNED, isForContact */

const STANDARD_METHODS = new Set(Object.keys(browserMethods));

// The fields are those of simulation/scripts/browser_node.py.
const browserNode = () => nodeFor((current.browser ??= ask("browser")));

const GETTERS = {
  getWorldStartTime: "worldStartTime",
  getWindowAspect: "windowAspect",
  getHeadLight: "headlight", // Contact spells the getter and the setter differently.
  getThirdPersonView: "showMyAvatar",
  getZFar: "visibilityLimit",
};
const SETTERS = { setMyAvatar: "myAvatar", setThirdPersonView: "showMyAvatar" };
const SETTINGS = `avatarHeight collisionDetection collisionDistance gravity headlight navigationMode renderMode
  soundEnabled stepOverSize viewpointAnimation visibilityLimit walkSpeed`;
for (const field of SETTINGS.split(/\s+/)) {
  const name = field[0].toUpperCase() + field.slice(1);
  GETTERS[`get${name}`] = SETTERS[`set${name}`] = field;
}
for (const [name, field] of Object.entries(GETTERS)) browserMethods[name] = () => browserNode()[field];
for (const [name, field] of Object.entries(SETTERS)) {
  browserMethods[name] = (value) => void (browserNode()[field] = value);
}

// These control loading, memory and the window, none of which a simulation has.
for (const name of ["setBspLoadingMode", "setBspMode", "setFocus", "setOption", "setUnloadMode"]) {
  browserMethods[name] = () => {};
}

// The answers of getCap, by its argument. They describe a capable OpenGL card, so that a world shows all that it has.
const MEMORY = 256 * 2 ** 20;
const CAPABILITIES = Object.values({
  openGL: 1,
  direct3D: 0,
  isHardware: 1,
  totalVideoMemory: MEMORY,
  freeVideoMemory: MEMORY,
  rgbLighting: 1,
  alphaBlending: 1,
  mipmapping: 1,
  widestTexture: 4096,
  tallestTexture: 4096,
  squareTexturesOnly: 0,
  mostLights: 8,
  freeTextureMemory: MEMORY,
  totalTextureMemory: MEMORY,
  freeKilobytes: MEMORY / 1024,
  totalKilobytes: MEMORY / 1024,
});
const RELATIVE_MOVE = 4; // This is a bit of setViewpointByValue's mode.
const PREFETCHED = ["AudioClip", "ImageTexture", "Inline", "MovieTexture", "Script"];

Object.assign(browserMethods, {
  getTime: () => now,
  getCurrentTime: () => now,
  getScript: () => nodeFor(current.node),
  getWorld: () => nodeFor(ask("root")),
  getWindowSizeX: () => browserNode().windowSize.x,
  getWindowSizeY: () => browserNode().windowSize.y,
  getZNear: () => browserNode().collisionDistance / 2, // The standard recommends this (6.29).
  getCap: (which) => CAPABILITIES[which] ?? 0,
  getOption: () => "",
  getInstallDirectory: () => "",
  getWorldBaseURL: () => "", // getWorldURL has no folder either.
  getBaseURL: () => ask("base_url"),
  loadURLrel: browserMethods.loadURL,
  isKeyPressed: () => false,
  showMyAvatar: (shown) => (browserNode().showMyAvatar = Boolean(shown)),
  setNavigationMode: (mode) => void (browserNode().navigationMode = String(mode).toUpperCase()),
  prefetch: (nodes) => TYPES.MFNode.convert(nodes).$parts.filter((node) => PREFETCHED.includes(node?.getType())).length,
  computeRayHit: (start, end, within = null) => nodeFor(ask("ray_hit", xyz(start), xyz(end), toJson("SFNode", within))),

  getViewpointByValue(position, orientation) {
    position.$copyFrom(TYPES.SFVec3f.convert(browserNode().viewpointPosition));
    orientation.$copyFrom(TYPES.SFRotation.convert(browserNode().viewpointOrientation));
  },
  setViewpointByValue(position, orientation, mode) {
    const node = browserNode();
    if (mode & RELATIVE_MOVE) {
      position = node.viewpointPosition.add(node.viewpointOrientation.multVec(position));
      orientation = TYPES.SFRotation.convert(orientation).multiply(node.viewpointOrientation);
    }
    node.viewpointPosition = position;
    node.viewpointOrientation = orientation;
  },
});

// With these, the object can be given wherever a node is needed, as in addRoute.
Object.defineProperties(browserMethods, { $type: { value: "SFNode" }, $id: { get: () => browserNode().$id } });

// ECMAScript itself, and JSON.stringify, look these up on any object.
const isInternal = (word) => typeof word != "string" || word[0] == "$" || word == "toJSON";

// Reports a name that has no value, and gives undefined. The stack trace tells where the script uses it.
const warnOf = (what, name) => void ask("warn", what, name, new Error().stack);

// In VRMLScript, reading a variable that was never assigned is no error. This object ends the chain of its scopes.
const UNASSIGNED = new Proxy(create(Object.prototype), {
  get: (inherited, name) => (name in inherited || isInternal(name) ? inherited[name] : warnOf("variable", name)),
});

const isX3dProperty = (word) => word in X3D_BROWSER && isOffered(word);

const Browser = new Proxy(browserMethods, {
  get(methods, word) {
    if (word in methods || isInternal(word)) return methods[word];
    if (findField(browserNode(), word, "out")) return browserNode()[word];
    return isX3dProperty(word) ? X3D_BROWSER[word] : warnOf("property", word);
  },
  set(methods, word, value) {
    if (word == "description" && isX3dProperty(word)) return Reflect.set(X3D_BROWSER, word, value);
    if (!isInternal(word) && findField(browserNode(), word, "in")) return Reflect.set(browserNode(), word, value);
    if (!(word in methods || isInternal(word))) warnOf("property", word);
    return Reflect.set(methods, word, value);
  },
  has: (methods, word) => word in methods || (!isInternal(word) && Boolean(findField(browserNode(), word, "out"))),
});
global.Browser = Browser;

// Contact ran a `javascript:` program as VRMLScript, so one that was written for Contact is run so here too.
function isForContact(text) {
  const words = Array.from(text.matchAll(/\bBrowser\s*\.\s*(\w+)/g), (found) => found[1]);
  return /blaxxun/i.test(text) || words.some((word) => !STANDARD_METHODS.has(word) && word in Browser);
}

const TRANSFORM_FIELDS = ["translation", "rotation", "scale", "scaleOrientation", "center"];
const isTransform = (node) => TRANSFORM_FIELDS.every((name) => node.hasEventIn(name));

Object.assign(NodeObject, {
  getType() {
    return ask("type", this.$id);
  },
  getName() {
    return ask("name", this.$id);
  },
  copy() {
    return nodeFor(ask("copy", this.$id));
  },
  hasEventIn(name) {
    return Boolean(findField(this, String(name), "in"));
  },
  hasEventOut(name) {
    return (findField(this, String(name), "out")?.access ?? "field") != "field";
  },
  getEventOut(name) {
    return this.hasEventOut(name) ? this[name] : null;
  },
  // Assigning to a part of the result sends the whole of it.
  getEventIn(name) {
    const field = findField(this, String(name), "in");
    if (!field || field.access == "exposedField") return field && this[field.name];
    const slot = slotFor(this.$id, field);
    return slot.value ?? slot.hold(slot.written ? slot.type.read(slot.written) : slot.type.initial());
  },
  getBBox() {
    return TYPES.MFVec3f.read(ask("bounds", this.$id));
  },
  getMatrix() {
    const matrix = matrixOf();
    if (isTransform(this)) matrix.setTransform(...TRANSFORM_FIELDS.map((name) => this[name]));
    return matrix;
  },
  setMatrix(matrix) {
    if (!isTransform(this)) return false;
    matrix.getTransform(this.translation, this.rotation, this.scale);
    Object.assign(this, { scaleOrientation: [0, 0, 1, 0], center: [0, 0, 0] });
    return true;
  },
});

defineProperty(NodeObject, "hitMatrix", {
  get() {
    const values = nodeFor(this.$id)?.hitMatrixValues;
    return values && matrixOf(values.$parts);
  },
});

// Moves the vertices of a skeleton. `groups` has three numbers for each bone: its depth in the skeleton, and the start
// and the end of its vertices. Each list in `transforms` has one field of a Transform for each bone, or is empty.
global.MFVec3f.prototype.setByVertexTransform = function (points, groups, ...transforms) {
  const [source, numbers] = [points.$parts, groups.$parts];
  const moved = (this.length ? this.$parts : source).map((point) => point.$parts);
  const matrices = [];
  for (let bone = 0; 3 * bone + 2 < numbers.length; bone++) {
    const [depth, start, end] = numbers.slice(3 * bone, 3 * bone + 3);
    let matrix = matrixOf();
    matrix.setTransform(...transforms.map((list) => list?.$parts[bone]));
    if (matrices[depth - 1]) matrix = matrix.multRight(matrices[depth - 1]);
    matrices[depth] = matrix;
    for (let at = max(start, 0); at < min(end, source.length, moved.length); at++) {
      moved[at] = matrix.multVecMatrix(source[at]).$parts;
    }
  }
  this.$copyFrom({ $parts: moved.map((parts) => withParts(Vec3f, parts)) });
};
