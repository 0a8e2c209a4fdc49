// SFNode (C.6.6), and the slots that hold assigned values until the Script's function returns (C.5).

/* global TYPES, X3D_NODE, create, defineClass, findRenamedField, isOffered, wrongType */
/* exported forgetReads, nodesUntilPruning */

const { parse, stringify } = JSON;
let current = null; // The state of the Script that is running, which script.js sets.

// Calls one of the services in bridge.py, and throws if it fails.
function ask(...question) {
  const [failure, answer] = parse(host(stringify(["ask", ...question])));
  if (failure) throw new Error(failure);
  return answer;
}

const changedSlots = [];
const heldSlots = []; // The changed fields that the host does not need after each event. See `load` in script.js.
const readSlots = new Set();

// A field or an eventOut of this Script, if `node` is null, or else a field or an event of another node.
class Slot {
  constructor(node, name, type) {
    this.node = node;
    this.name = name;
    this.type = TYPES[type];
    this.value = undefined;
    this.isChanged = false;
    this.isHeldBack = false;
    this.written = undefined; // A list of tuples in its packed form, until it changes. It may stand in for `value`.
  }

  // A script may keep a value that has been replaced. That is then its own, and a change to it sends nothing.
  release() {
    if (this.value?.$parts) this.value.$owner = null;
    this.value = undefined;
  }

  hold(value) {
    this.release();
    if (value?.$parts) value.$owner = this;
    this.value = value;
    this.written = undefined;
    return value;
  }

  $changed() {
    if (this.value !== undefined) this.written = undefined;
    if (this.isChanged) return;
    this.isChanged = true;
    (this.isHeldBack ? heldSlots : changedSlots).push(this);
  }

  assign(source) {
    const value = this.type.convert(source);
    if (this.value?.$parts) this.value.$copyFrom(value);
    else this.hold(value);
    this.$changed();
  }

  // Replaces the value of another node's field. A list of tuples is seldom read back, so it is not copied as objects.
  replace(source) {
    if (!this.type.isPacked || TYPES[source?.$type] !== this.type) {
      this.hold(this.type.convert(source));
      this.$changed();
      return;
    }
    const written = this.type.write(source);
    this.$changed();
    this.release();
    this.written = written;
    // Scripts fill a field and then assign it, as in `coord.point = points`, and one packing serves for both.
    // A page's packed form lasts for one call, so it is kept only for a slot that is sent at the end of this one.
    const origin = source.$owner;
    if (origin?.value === source && origin.isChanged && !origin.isHeldBack) origin.written = written;
  }

  // Returns the change as JSON. A packed list has no character to escape, and `stringify` is slow to find that out.
  takeChange() {
    const written = this.written ?? this.type.write(this.value);
    this.isChanged = false;
    this.written = undefined;
    const json = this.type.isPacked ? `"${written}"` : stringify(written);
    return `[${this.node},${stringify(this.name)},${json}]`;
  }
}

// Values that a script has read from other nodes are cached for one call only.
function slotFor(id, field) {
  if (!field.slot) {
    field.slot = new Slot(id, field.name, field.type);
    readSlots.add(field);
  }
  return field.slot;
}

function forgetReads() {
  for (const field of readSlots) field.slot = null;
  readSlots.clear();
  childEvents.clear();
}

// For each group, the slots of the addChildren and removeChildren events that this call has assigned.
const childEvents = new Map();

// Lets a script read back the children that it has just added, as Contact does. The events are still sent later.
function showChildEvents(id, children) {
  const present = new Set(children.value.$parts);
  for (const event of childEvents.get(id)) {
    for (const child of event.value.$parts) {
      if (!child) continue;
      if (event.name == "addChildren") present.add(child);
      else present.delete(child);
    }
  }
  children.value.$parts = Array.from(present);
  childEvents.delete(id);
}

function findField(node, word, side) {
  const key = `${side} ${word}`;
  if (!(key in node.$found)) {
    const found = ask("find", node.$id, word, side);
    node.$found[key] = found ? null : findRenamedField(node, word, side);
    if (found) {
      // All the words for one field share one record, and so one slot.
      const name = found[0];
      node.$found[name] ??= { name, access: found[1], type: found[2] };
      node.$found[key] = node.$found[name];
    }
  }
  return node.$found[key];
}

const NODE_ACCESS = {
  get(node, word) {
    if (typeof word != "string" || word[0] == "$" || word in Object.prototype) return node[word];
    const field = node.$id === null ? null : findField(node, word, "out");
    if (!field) return word in X3D_NODE && isOffered(word) ? X3D_NODE[word] : node[word];
    const own = node.$id === current.node && current.slots.get(field.name);
    if (own?.isHeldBack && own.isChanged) return own.type.convert(own.value); // The host's copy is out of date.
    const slot = slotFor(node.$id, field);
    if (slot.value === undefined) slot.hold(slot.type.read(slot.written ?? ask("read", node.$id, field.name)));
    if (field.name == "children" && childEvents.has(node.$id)) showChildEvents(node.$id, slot);
    // `coord.point[0] = v` is beyond the standard, but worlds do it. It works wherever the whole can be assigned.
    const writesThrough = field.access == "exposedField" && (word == field.name || word in x3dFieldNames);
    return writesThrough ? slot.value : slot.type.convert(slot.value);
  },
  set(node, word, value) {
    if (node.$id === null) throw new TypeError(`cannot set '${String(word)}' of NULL`);
    const setsPlainFields = current.isVrmlScript || node.$found.$isNew;
    const field = findField(node, word, "in") ?? (setsPlainFields && findField(node, word, "plain"));
    if (!field && ask("known", node.$id)) throw new TypeError(`${node.getType()} has no eventIn '${word}'`);
    if (!field) return true;
    // Only the last assignment is sent (C.5.2), but a loop over addChildren means every one.
    const changesChildren = field.type == "MFNode" && (field.name == "addChildren" || field.name == "removeChildren");
    if (changesChildren) field.slot = null;
    const slot = slotFor(node.$id, field);
    slot.replace(value);
    if (changesChildren) {
      if (!childEvents.has(node.$id)) childEvents.set(node.$id, []);
      childEvents.get(node.$id).push(slot);
    }
    if (field.name == "children") childEvents.delete(node.$id);
    return true;
  },
};

function wrapNode(id, found) {
  return new Proxy(Object.assign(create(NodeObject), { $id: id, $found: found }), NODE_ACCESS);
}

const NODES_BETWEEN_PRUNINGS = 20000; // A node's object takes about 600 bytes, also when no Script needs it any more.
let nodesUntilPruning = NODES_BETWEEN_PRUNINGS;

function nodeFor(id) {
  if (id === null) return null;
  // Field lookups stay cached when the object is collected, so a replay of the Script makes the same requests.
  if (!current.nodes.has(id)) current.nodes.set(id, { object: null, found: create(null) });
  const known = current.nodes.get(id);
  if (!known.object) {
    nodesUntilPruning--;
    known.object = wrapNode(id, known.found);
  }
  return known.object;
}

// `new` cannot give null, so NULL is then an object that becomes null on assignment.
const NodeObject = defineClass("SFNode", Object.prototype, ([source = null]) => {
  if (typeof source?.valueOf() == "string") {
    source = source.trim() == "NULL" ? null : nodeFor(ask("create", String(source))[0] ?? null);
  }
  return TYPES.SFNode.convert(source) ?? wrapNode(null, create(null));
});

NodeObject.toString = function () {
  return this.$id === null ? "NULL" : ask("spell", this.$id);
};

TYPES.SFNode = {
  initial: () => null,
  convert(value) {
    if (value === null) return null;
    if (value?.$type == "MFNode") return value[0];
    return value?.$type == "SFNode" ? nodeFor(value.$id) : wrongType(value, "SFNode");
  },
  read: nodeFor,
  write: (node) => node && node.$id,
};
