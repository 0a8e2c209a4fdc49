// Loading Scripts and calling their functions (C.4, C.5.1). The result of this file is the entry point.
//
// A QuickJS context for each Script would take 280 kB and 2 ms, and a PROTO may make thousands. So they share
// one, and take turns with the global object: its prototype is the scope of the Script that is called, and
// whatever that Script has put on the global object moves into its scope before another's turn.

/* global NODES_BETWEEN_PRUNINGS, Slot, TYPES, UNASSIGNED, changedSlots, create, current:writable, defineProperty,
   forgetReads, heldSlots, isForContact, max, nodesUntilPruning:writable, now:writable, offerX3dGlobals, parse,
   printed:writable, setPrototypeOf, stringify */

const evaluate = eval;
const { ownKeys, getOwnPropertyDescriptor } = Reflect;
const CONSTANTS = new Set(["NaN", "Infinity", "undefined"]);
const { getOwnPropertyDescriptors } = Object;
const builtIns = {};
let vrmlScriptBuiltIns = null;
const scripts = new Map();
const scriptsWithFields = new Map(); // How many Scripts have been loaded with each list of names.

function moveGlobals(scope) {
  for (const name of ownKeys(global)) {
    if (CONSTANTS.has(name)) continue;
    defineProperty(scope, name, getOwnPropertyDescriptor(global, name));
    delete global[name];
  }
}

function switchTo(number) {
  if (current?.number === number) return;
  moveGlobals(current?.scope ?? builtIns);
  if (!scripts.has(number)) {
    scripts.set(number, {
      number,
      scope: create(builtIns),
      slots: new Map(),
      shadowed: new Map(), // The functions that have the name of one of the Script's fields.
      nodes: new Map(),
      seed: 0,
    });
  }
  current = scripts.get(number);
  setPrototypeOf(global, current.scope);
}

/**
 * The seed of Math.random comes from the names of the Script's fields, and from how many such Scripts came before it.
 * A page starts Scripts in another order than a trace does, and has to draw the same numbers.
 */
function seedFor(fields) {
  const names = fields.map(([name]) => name).sort().join();
  const count = (scriptsWithFields.get(names) ?? 0) + 1;
  scriptsWithFields.set(names, count);
  let hash = 0;
  for (const character of names) hash = Math.imul(hash ^ character.codePointAt(0), 0x01000193);
  return hash + count * 0x10001;
}

function expose(slot) {
  if (CONSTANTS.has(slot.name)) return;
  defineProperty(global, slot.name, {
    configurable: true,
    get: () => slot.value,
    set: (value) => slot.assign(value),
  });
}

const COMMANDS = {
  // The changes to the fields named in `heldBack` are returned by the next command other than `receive`. A host that
  // names any must send such a command, for which `release` will do, before it calls another Script.
  load({ node, fields, firstLine, text, isVrmlScript, isX3d, heldBack = [] }) {
    isVrmlScript ||= isForContact(text);
    Object.assign(current, { node, text, isVrmlScript, isX3d, seed: seedFor(fields) });
    offerX3dGlobals();
    if (isVrmlScript) {
      vrmlScriptBuiltIns ??= create(UNASSIGNED, getOwnPropertyDescriptors(builtIns));
      setPrototypeOf(current.scope, vrmlScriptBuiltIns);
    }
    for (const [name, , type, value] of fields) {
      const slot = new Slot(null, name, type);
      slot.hold(slot.type.read(value));
      slot.isHeldBack = heldBack.includes(name);
      current.slots.set(name, slot);
      expose(slot);
    }
    try {
      // The padding puts the script's lines after the prelude's, so a line number in a stack trace tells them apart.
      // The semicolon disarms "use strict", under which eval would keep the program's functions to itself.
      evaluate(";" + "\n".repeat(firstLine - 1) + text);
    } finally {
      for (const slot of current.slots.values()) {
        if (typeof global[slot.name] != "function") continue;
        current.shadowed.set(slot.name, global[slot.name]);
        expose(slot);
      }
    }
  },

  // Many worlds declare initialize(time), although the annex gives it no parameter.
  call(name, ...args) {
    const handler = current.shadowed.get(name) ?? (name in global && global[name]);
    if (typeof handler == "function" && handler !== builtIns[name]) handler(...args, now);
  },

  receive(name, type, json) {
    const value = TYPES[type].read(json);
    const exposed = current.slots.get(name);
    if (exposed) {
      exposed.hold(TYPES[type].convert(value));
      COMMANDS.call(`set_${name}`, value);
    }
    COMMANDS.call(name, value);
  },

  assign(...fields) {
    for (const [name, type, json] of fields) current.slots.get(name).hold(TYPES[type].read(json));
  },

  release() {},

  drop() {
    moveGlobals({});
    scripts.delete(current.number);
  },
};

// Frees the objects of the nodes that no Script refers to, and returns the numbers of the other nodes.
function pruneNodes() {
  const all = Array.from(scripts.values(), (script) => script.nodes);
  const held = [];
  // 1. Hold each node's object only weakly, and collect the garbage.
  for (const nodes of all) {
    for (const known of nodes.values()) known.object &&= new WeakRef(known.object);
  }
  collect();
  // 2. An object that has survived is one that a Script refers to.
  for (const nodes of all) {
    for (const [id, known] of nodes) {
      known.object = known.object?.deref();
      if (known.object) held.push(id);
      else if (!ownKeys(known.found).length) nodes.delete(id);
    }
  }
  nodesUntilPruning = max(NODES_BETWEEN_PRUNINGS, held.length);
  return held;
}

// With these commands, which concern all Scripts, the simulation's garbage collector finds unreachable nodes.
const COLLECTOR_COMMANDS = {
  held: pruneNodes,

  forget(numbers) {
    const forgotten = new Set(numbers);
    for (const { nodes } of scripts.values()) {
      for (const id of nodes.keys()) {
        if (forgotten.has(id)) nodes.delete(id);
      }
    }
    return null;
  },
};

// `for (i in children)` must give the indices, and no methods.
for (const name of Object.keys(TYPES).filter((name) => name[0] == "M")) {
  for (let owner = global[name].prototype; owner !== Object.prototype; owner = Object.getPrototypeOf(owner)) {
    for (const key of Object.keys(owner)) defineProperty(owner, key, { enumerable: false });
  }
}

// Runs a command, and returns null, or the message and the stack trace of the exception that ended it.
function attempt(command, timestamp, args) {
  now = timestamp;
  try {
    COMMANDS[command](...args);
    return null;
  } catch (thrown) {
    // QuickJS throws null when there is no room even for the error.
    if (thrown === null || thrown?.message === "out of memory") throw thrown;
    return [String(thrown), String(thrown?.stack ?? "")];
  }
}

// Delivers events that were held back, each as [timestamp, name, type, value]. Returns the errors that they threw.
function receiveAll(events) {
  const errors = [];
  for (let at = 0; at < events.length; at++) {
    const event = events[at];
    const error = attempt("receive", event[0], [event[1], event[2], event[3]]);
    if (error) errors.push(error);
  }
  return errors;
}

return (number, request) => {
  const args = parse(request);
  const command = args.shift();
  const timestamp = args.shift();
  if (number == 0) return stringify(COLLECTOR_COMMANDS[command](...args));
  if (nodesUntilPruning < 0) pruneNodes();
  switchTo(number);
  const errors = command == "receiveAll" ? receiveAll(args) : [attempt(command, timestamp, args)];
  if (command != "receive") changedSlots.push(...heldSlots.splice(0));
  const changes = changedSlots.map((slot) => slot.takeChange());
  const outcome = `["done",[${changes.join()}],${stringify([printed, ...errors]).slice(1)}`;
  changedSlots.length = 0;
  forgetReads();
  printed = [];
  return outcome;
};
