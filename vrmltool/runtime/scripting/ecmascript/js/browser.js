// The Browser's methods (C.6.3), and a Date and a Math.random that give the same values on every run.

/* global TYPES, ask, current */

const MOST_LINES = 1000; // One call can print this many.
const LONGEST_LINE = 10000;
let printed = [];
let now = 0;

function print(...values) {
  if (printed.length < MOST_LINES) printed.push(values.map(String).join(" ").slice(0, LONGEST_LINE));
}

const toJson = (type, value) => TYPES[type].write(TYPES[type].convert(value));
const route = (service) => (from, eventOut, to, eventIn) => {
  ask(service, toJson("SFNode", from), String(eventOut), toJson("SFNode", to), String(eventIn));
};

const browserMethods = {
  getName: () => ask("about", "name"),
  getVersion: () => ask("about", "version"),
  getCurrentSpeed: () => ask("about", "speed"),
  getCurrentFrameRate: () => ask("about", "frameRate"),
  getWorldURL: () => ask("about", "url"),
  replaceWorld: (nodes) => void ask("replace_world", toJson("MFNode", nodes?.$root?.children ?? nodes)),
  createVrmlFromString: (text) => TYPES.MFNode.read(ask("create", String(text))),
  createVrmlFromURL: (url, node, event) =>
    void ask("fetch", toJson("MFString", url), toJson("SFNode", node), String(event)),
  addRoute: route("add_route"),
  deleteRoute: route("delete_route"),
  loadURL: (url, parameter = null) => void ask("load_url", toJson("MFString", url), toJson("MFString", parameter)),
  setDescription: (text) => void ask("describe", String(text)),
  print, // The annex has no way to print, but every browser had one.
  println: print,
};
browserMethods.createVRMLFromURL = browserMethods.createVrmlFromURL; // The annex's own example spells it so.

Object.assign(global, { print, trace: print, TRUE: true, FALSE: false, NULL: null });

// The generator is SplitMix32, with a seed for each Script.
Math.random = function random() {
  current.seed = (current.seed + 0x9e3779b9) | 0;
  const seed = current.seed;
  let bits = Math.imul(seed ^ (seed >>> 16), 0x21f0aaad);
  bits = Math.imul(bits ^ (bits >>> 15), 0x735a2d97);
  return ((bits ^ (bits >>> 15)) >>> 0) / 2 ** 32;
};

const milliseconds = () => Math.round(now * 1000);
Date.now = milliseconds;
global.Date = Date.prototype.constructor = new Proxy(Date, {
  apply: (RealDate) => String(new RealDate(milliseconds())),
  construct: (RealDate, args, target) => Reflect.construct(RealDate, args.length ? args : [milliseconds()], target),
});

// Only the prelude may call these.
delete global.host;
delete global.collect;

// These would make a run depend on the real time, or on when garbage is collected.
for (const name of ["Atomics", "FinalizationRegistry", "WeakRef", "performance"]) delete global[name];
