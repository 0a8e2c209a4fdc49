// The commonest calls of X3D's scripting interface (ISO/IEC 19777-1): the Browser's properties, scenes and nodes.
//
// A Script of an X3D file gets all these names. Any other gets those that its program does not test for: a program that
// tests has a path for VRML97's browsers, and goes on taking it. A pattern finds the tests, as a page has no parser.

/* global TYPES, Value, ask, browserMethods, create, current, defineProperty, findField, nodeFor, toJson */
/* exported X3D_BROWSER, X3D_NODE, findRenamedField, offerX3dGlobals */

/** Whether a program asks if a name exists, as in `typeof a.name`, `if (a.name)` or `a.name != null`. */
function testsFor(text, name) {
  const isTested = (word) => {
    const use = `\\b${word}\\b`;
    const tests = [
      `(?:typeof\\b\\s*\\(?|!)[\\w$.[\\]\\s]*${use}(?!\\s*[.[(])`,
      `(?:\\b(?:if|while)\\s*\\(|&&|\\|\\|)[\\w$.[\\]\\s]*${use}\\s*\\)`,
      `${use}\\s*(?:&&|\\|\\||\\?|[!=]==?\\s*(?:null|undefined|NULL)\\b)`,
      `["']${word}["']\\s*in\\b`,
    ];
    return new RegExp(tests.join("|")).test(text);
  };
  const copies = text.matchAll(new RegExp(`\\b(\\w+)\\s*=[\\w$.[\\]\\s]*\\b${name}\\s*[;,\\n]`, "g"));
  return isTested(name) || Array.from(copies).some((found) => isTested(found[1]));
}

const offeredNames = new Map(); // The answers of `isOffered` for each program, which a PROTO's instances share.

function isOffered(name) {
  if (current.isX3d) return true;
  if (!offeredNames.has(current.text)) offeredNames.set(current.text, create(null));
  return (offeredNames.get(current.text)[name] ??= !testsFor(current.text, name));
}

const X3D_GLOBALS = create(null);

function offerX3dGlobals() {
  for (const name of current.text.match(/\b(?:X3DConstants|[SM]F[A-Z]\w+)\b/g) ?? []) {
    if (!(name in X3D_GLOBALS) || !isOffered(name)) continue;
    defineProperty(current.scope, name, { value: X3D_GLOBALS[name], writable: true, configurable: true });
  }
}

/** Finds a field of a standard node by X3D's name for it, such as the `children` of a Switch. */
function findRenamedField(node, word, side) {
  const name = word.replace(/^set_|_changed$/, "");
  if (!Object.hasOwn(x3dFieldNames, name)) return null;
  const vrml97Name = x3dFieldNames[name][ask("type", node.$id)];
  if (typeof vrml97Name != "string" || !isOffered(name)) return null;
  return findField(node, word.replace(name, vrml97Name), side);
}

const X3D_NODE = {
  __proto__: null,
  getNodeName() {
    return ask("name", this.$id);
  },
  getNodeTypeName() {
    return ask("type", this.$id);
  },
  toVRMLString() {
    return this.toString();
  },
  equals(other) {
    return this.$id === (other?.$id ?? null);
  },
};

function createNode(typeName) {
  const isName = /^[^\s{}[\]#"',.\\]+$/.test(typeName);
  const [number] = isName ? ask("create", `${typeName} { }`) : [];
  if (number === undefined || !ask("known", number)) throw new Error(`there is no node type '${typeName}'`);
  const node = nodeFor(number);
  node.$found.$isNew = true; // Its plain fields can be assigned.
  return node;
}

const routeBetween = (sourceNode, sourceField, destinationNode, destinationField) => ({
  sourceNode,
  sourceField,
  destinationNode,
  destinationField,
});

// An X3DScene. `$root` is a node whose children are the scene's root nodes.
const Scene = {
  get rootNodes() {
    return this.$root.children;
  },
  set rootNodes(nodes) {
    this.$root.children = nodes;
  },
  get worldURL() {
    return browserMethods.getWorldURL();
  },
  addRootNode(node) {
    this.$root.addChildren = node;
  },
  removeRootNode(node) {
    this.$root.removeChildren = node;
  },
  getNamedNode(name) {
    const node = this.$isCurrent ? nodeFor(ask("named", String(name))) : findBelow(this.$root, String(name));
    if (!node) throw new Error(`no node is named '${name}'`);
    return node;
  },
  createNode,
  createProto: createNode,
  addRoute(...ends) {
    browserMethods.addRoute(...ends);
    return routeBetween(...ends);
  },
  deleteRoute(route) {
    browserMethods.deleteRoute(route.sourceNode, route.sourceField, route.destinationNode, route.destinationField);
  },
};

/** The first node with a name among the descendants of a group. */
function findBelow(group, name) {
  for (const child of group.children ?? []) {
    const found = child.getName() == name ? child : findBelow(child, name);
    if (found) return found;
  }
  return null;
}

const newScene = () => ({ __proto__: Scene, $root: createNode("Group") });

const X3D_BROWSER = {
  __proto__: null,
  get currentScene() {
    return (current.scene ??= { __proto__: Scene, $root: nodeFor(ask("root")), $isCurrent: true });
  },
  get currentSpeed() {
    return browserMethods.getCurrentSpeed();
  },
  get currentFrameRate() {
    return browserMethods.getCurrentFrameRate();
  },
  get description() {
    return current.description ?? "";
  },
  set description(text) {
    current.description = String(text);
    browserMethods.setDescription(text);
  },
  createX3DFromString(text) {
    const scene = newScene();
    scene.rootNodes = TYPES.MFNode.read(ask("create_x3d", String(text)));
    return scene;
  },
  // The file may arrive later, so the one root node of the scene is a Group that will hold the file's nodes.
  createX3DFromURL(url, node, event) {
    if (node) return browserMethods.createVrmlFromURL(url, node, event);
    const [scene, holder] = [newScene(), createNode("Group")];
    ask("fetch", toJson("MFString", url), holder.$id, "children");
    scene.rootNodes = holder;
    return scene;
  },
  // The options say how a browser should draw. They are kept, and have no effect.
  setBrowserOption(name, value) {
    (current.options ??= new Map()).set(String(name), value);
  },
  getBrowserOption: (name) => current.options?.get(String(name)),
};

// The standard gives these no values, so a program can only compare them with each other.
const CONSTANT_NAMES = `INITIALIZED_EVENT SHUTDOWN_EVENT CONNECTION_ERROR INITIALIZED_ERROR NOT_STARTED_STATE
  IN_PROGRESS_STATE COMPLETE_STATE FAILED_STATE initializeOnly inputOnly outputOnly inputOutput`.split(/\s+/);
X3D_GLOBALS.X3DConstants = Object.fromEntries([...CONSTANT_NAMES, ...Object.keys(TYPES)].map((name, at) => [name, at]));

defineProperty(Value, "equals", {
  get: () => (isOffered("equals") ? equalValues : undefined),
  set(value) {
    defineProperty(this, "equals", { value, writable: true, enumerable: true, configurable: true });
  },
});

function equalValues(other) {
  const isSame = (part, at) => (part?.$parts ? equalValues.call(part, other.$parts[at]) : part === other.$parts[at]);
  return this.$parts.length === other?.$parts?.length && this.$parts.every(isSame);
}
