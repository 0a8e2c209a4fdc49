// The MF objects (C.6.10 to C.6.18): a proxy that gives indices to a list of values.

/* global TYPES, Value, defineClass, floor, isArray, withParts, wrongType */

const MultiValue = {
  __proto__: Value,
  $isMany: true,
  get length() {
    return this.$parts.length;
  },
  set length(length) {
    const parts = this.$parts;
    if (!(length >= 0)) throw new RangeError(`the length of an ${this.$type} cannot be ${length}`);
    while (parts.length < floor(length)) parts.push(this.$adopt(this.$single.initial()));
    parts.length = floor(length);
    this.$changed();
  },
  $adopt(element) {
    if (element?.$isTuple) element.$owner = this;
    return element;
  },
  $copyFrom(other) {
    this.$parts = other.$parts;
    if (this.$single.size) for (const element of this.$parts) element.$owner = this;
    this.$changed();
  },
  $put(index, element) {
    if (index > this.$parts.length) this.length = index;
    const present = this.$parts[index];
    if (this.$owner && this.$single.size && present) present.$parts = element.$parts;
    else this.$parts[index] = this.$adopt(element);
    if (this.$owner) this.$owner.$changed();
  },
  // Reading past the end adds nothing, but `points[n].x = 1` does.
  $elementPastEnd(index) {
    const element = this.$single.initial();
    if (element?.$isTuple) element.$owner = { $changed: () => this.$put(index, element) };
    return element;
  },
  toString() {
    const quoted = (text) => `"${text.replace(/["\\]/g, "\\$&")}"`;
    const orNull = (element) => element ?? "NULL";
    const write = this.$type == "MFString" ? quoted : orNull;
    const separator = this.$type == "MFNode" ? " " : ", ";
    return `[${this.$parts.map(write).join(separator)}]`;
  },
};
for (const name of ["forEach", "indexOf", "join", "map", "pop", "push", "slice", "unshift", Symbol.iterator]) {
  MultiValue[name] = Array.prototype[name];
}

function indexOf(key) {
  const index = typeof key == "string" && key ? +key : NaN;
  return index >= 0 ? floor(index) : -1;
}

const INDEXING = {
  get(list, key) {
    const element = list.$parts[key];
    if (typeof element == "object") return element; // Of an array's properties, only its elements can be objects.
    const index = indexOf(key);
    if (index < 0) return list[key];
    return index < list.$parts.length ? list.$parts[index] : list.$elementPastEnd(index);
  },
  set(list, key, value) {
    const present = list.$parts[key];
    // In a field or an eventOut a tuple is copied into the element, which references go on seeing (C.6.2).
    const slot = list.$owner;
    if (slot && present?.$isTuple) {
      present.$parts = value?.$type === present.$type ? value.$parts : list.$single.convert(value).$parts;
      if (!slot.isChanged || slot.written) slot.$changed();
    } else if (indexOf(key) < 0) list[key] = value;
    else list.$put(indexOf(key), list.$single.convert(value));
    return true;
  },
  has: (list, key) => (indexOf(key) < 0 ? key in list : indexOf(key) < list.$parts.length),
  ownKeys: (list) => Object.keys(list.$parts),
  getOwnPropertyDescriptor: (list, key) =>
    indexOf(key) < 0 ? undefined : Object.getOwnPropertyDescriptor(list.$parts, key),
};

// Writing numbers as decimals takes longer than most scripts' own work, so a buffer of them travels as a string.
// That is its base64, unless the host has a quicker way, as the frame of a web page has.
const packing = global.packing ?? {
  pack: (buffer) => new Uint8Array(buffer).toBase64(),
  unpack: (text) => Array.from(new Float64Array(Uint8Array.fromBase64(text).buffer)),
};
delete global.packing;

function packed(tuples, size) {
  const length = tuples.length;
  const numbers = new Float64Array(length * size);
  for (let index = 0, at = 0; index < length; index++, at += size) {
    const parts = tuples[index].$parts;
    numbers[at] = parts[0];
    numbers[at + 1] = parts[1];
    if (size == 2) continue;
    numbers[at + 2] = parts[2];
    if (size == 4) numbers[at + 3] = parts[3];
  }
  return packing.pack(numbers.buffer);
}

function unpacked(json) {
  return typeof json == "string" ? packing.unpack(json) : json;
}

function elementsOf(value) {
  if (value?.$isMany) return value.$parts;
  if (isArray(value)) return Array.from(value);
  return value === null ? [] : [value];
}

function defineMultiValue(name) {
  const single = TYPES[`S${name.slice(1)}`];
  const size = single.size;

  function listOf(parts) {
    const list = withParts(prototype, parts);
    if (size) for (const element of parts) element.$owner = list;
    return new Proxy(list, INDEXING);
  }

  function copyOfTuples(tuples) {
    const list = withParts(prototype, []);
    // Worlds copy long lists at every frame, so the loop reads only local variables and calls nothing.
    const parts = list.$parts;
    const kind = single.prototype;
    const length = tuples.length;
    for (let at = 0; at < length; at++) parts[at] = { __proto__: kind, $parts: tuples[at].$parts, $owner: list };
    return new Proxy(list, INDEXING);
  }

  function fromNumbers(numbers) {
    const parts = [];
    for (let at = 0; at + size <= numbers.length; at += size) parts.push(single.read(numbers.slice(at, at + size)));
    return listOf(parts);
  }

  // Converts an MF object, a plain array or one value. Tuples may also be given as one run of numbers.
  function convert(value) {
    if (value === undefined) wrongType(value, name);
    if (size && value?.$type === name) return copyOfTuples(value.$parts);
    let elements = elementsOf(value);
    if (elements[0]?.$isWide && name == "MFFloat") elements = elements.flatMap((element) => element.$parts);
    if (size && typeof elements[0] == "number") {
      return elements.length % size ? wrongType(value, name) : fromNumbers(elements.map(Number));
    }
    return listOf(elements.map((element) => single.convert(element)));
  }

  const isList = (value) => value?.$isMany || isArray(value);
  const prototype = defineClass(name, MultiValue, (args) =>
    convert(args.length == 1 && isList(args[0]) ? args[0] : args),
  );
  prototype.$single = single;
  TYPES[name] = {
    convert,
    isPacked: Boolean(size),
    initial: () => listOf([]),
    read: (json) => (size ? fromNumbers(unpacked(json)) : listOf(json.map(single.read))),
    write: (list) => (size ? packed(list.$parts, size) : list.$parts.map(single.write)),
  };
}

for (const name of ["Color", "Float", "Int32", "Node", "Rotation", "String", "Time", "Vec2f", "Vec3f"]) {
  defineMultiValue(`MF${name}`);
}
