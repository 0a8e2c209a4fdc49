// SFVec2f, SFVec3f, SFColor, SFRotation and SFImage (C.6.4 to C.6.9).
//
// A value keeps its parts in `$parts`. If it lives in a field, in an eventOut or in an MF object, that is its
// `$owner`, which is told of every assignment: so assigning to a component sends an event (C.5.3). The `$parts` of a
// tuple are replaced and never changed, so copies of it can share them.
//
// Worlds call these methods for each vertex of each frame. In QuickJS an array literal and an index are several times
// as quick as `map`, `slice` or destructuring, so the busiest code is written out.

/* exported Error, Float64Array, Map, Proxy, RangeError, Reflect, Set, Uint8Array, WeakRef */

// The built-in objects are captured now, because a script may use these names for something else.
const { Float64Array, Set, Uint8Array, WeakRef } = global;
const { Array, Boolean, Error, Map, Math, Number, Object, Proxy, RangeError, Reflect, String, TypeError } = global;
const { abs, acos, atan2, cos, floor, hypot, max, min, sin, PI } = Math;
const { create, defineProperty, setPrototypeOf } = Object;
const { isArray } = Array;

// Each field type has an entry with `initial()`, `convert(value)`, which makes a copy, `read(json)` and `write(value)`.
const TYPES = create(null);

const Value = {
  $owner: null,
  $changed() {
    if (this.$owner) this.$owner.$changed();
  },
  $copyFrom(other) {
    this.$parts = other.$parts;
    this.$changed();
  },
};

function describe(value) {
  if (value === null || value === undefined) return String(value);
  return value.$type ? `an ${value.$type}` : typeof value == "object" ? "an object" : `a ${typeof value}`;
}

function wrongType(value, type) {
  throw new TypeError(`an ${type} is needed, not ${describe(value)}`);
}

// In the browsers of the 1990s, constructors could also be called without `new`.
function defineClass(name, parent, construct) {
  const constructor = function (...args) {
    return construct(args);
  };
  defineProperty(constructor, "name", { value: name });
  setPrototypeOf(constructor.prototype, parent).$type = name;
  global[name] = constructor;
  return constructor.prototype;
}

function withParts(prototype, parts) {
  return { __proto__: prototype, $parts: parts };
}

function definePart(prototype, name, index, convert) {
  defineProperty(prototype, name, {
    get() {
      return this.$parts[index];
    },
    set(value) {
      this.$parts = this.$parts.with(index, convert(value, this));
      if (this.$owner) this.$owner.$changed();
    },
  });
}

const Tuple = {
  __proto__: Value,
  toString() {
    return this.$parts.join(" ");
  },
};

// Returns the numbers of a tuple of this size, or of a plain array, without copying them.
function partsOf(value, size, type) {
  const parts = value?.$isTuple ? value.$parts : isArray(value) ? value.map(Number) : null;
  return parts?.length == size ? parts : wrongType(value, type);
}

function defineTuple(name, names, missing, initial, fromObjects = null) {
  const size = names.length;
  const convert = (value) => withParts(prototype, partsOf(value, size, name));
  const prototype = defineClass(name, Tuple, (args) => {
    if (args[0]?.$isTuple) return fromObjects && args.length > 1 ? fromObjects(...args) : convert(args[0]);
    for (let index = 0; index < size; index++) args[index] = +(args[index] ?? missing[index]);
    args.length = size;
    return withParts(prototype, args);
  });
  prototype.$isTuple = true;
  for (let index = 0; index < size; index++) {
    definePart(prototype, names[index], index, Number);
    definePart(prototype, index, index, Number);
  }
  TYPES[name] = {
    size,
    prototype,
    convert,
    initial: () => withParts(prototype, initial),
    read: (parts) => withParts(prototype, parts),
    write: (value) => value.$parts,
  };
  return prototype;
}

function defineVector(name, names, zero) {
  const prototype = defineTuple(name, names, zero, zero);
  const mapParts = (vector, operation) => withParts(prototype, vector.$parts.map(operation));
  const other = (vector) => partsOf(vector, zero.length, name);
  return Object.assign(prototype, {
    add(vector) {
      const parts = other(vector);
      return mapParts(this, (part, index) => part + parts[index]);
    },
    subtract(vector) {
      const parts = other(vector);
      return mapParts(this, (part, index) => part - parts[index]);
    },
    multiply(factor) {
      return mapParts(this, (part) => part * factor);
    },
    divide(divisor) {
      return mapParts(this, (part) => part / divisor);
    },
    negate() {
      return mapParts(this, (part) => -part);
    },
    dot(vector) {
      return dot(this.$parts, other(vector));
    },
    length() {
      return hypot(...this.$parts);
    },
    normalize() {
      return withParts(prototype, unit(this.$parts));
    },
  });
}

const dot = (a, b) => a.reduce((sum, part, index) => sum + part * b[index], 0);
const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
const xyz = (vector) => partsOf(vector, 3, "SFVec3f");
const xyzAngle = (rotation) => partsOf(rotation, 4, "SFRotation");

function unit(parts) {
  const length = hypot(...parts) || 1;
  return parts.map((part) => part / length);
}

defineVector("SFVec2f", ["x", "y"], [0, 0]);
const Vec3f = defineVector("SFVec3f", ["x", "y", "z"], [0, 0, 0]);
Object.assign(Vec3f, {
  cross(vector) {
    return withParts(Vec3f, cross(this.$parts, xyz(vector)));
  },
  // These three replace the general methods, as they are the busiest.
  add(vector) {
    const a = this.$parts, b = xyz(vector);
    return withParts(Vec3f, [a[0] + b[0], a[1] + b[1], a[2] + b[2]]);
  },
  subtract(vector) {
    const a = this.$parts, b = xyz(vector);
    return withParts(Vec3f, [a[0] - b[0], a[1] - b[1], a[2] - b[2]]);
  },
  multiply(factor) {
    const a = this.$parts;
    return withParts(Vec3f, [a[0] * factor, a[1] * factor, a[2] * factor]);
  },
});

Object.assign(defineTuple("SFColor", ["r", "g", "b"], [0, 0, 0], [0, 0, 0]), {
  // The annex gives the hue no unit. Up to 1 it is a fraction of the circle, as in Inventor; above, degrees.
  setHSV(hue, saturation, value) {
    const turns = hue > 1 ? hue / 360 : hue;
    const sixths = 6 * (turns - floor(turns));
    this.$parts = [5, 3, 1].map((shift) => {
      const sector = (shift + sixths) % 6;
      return value - value * saturation * max(0, min(sector, 4 - sector, 1));
    });
    this.$changed();
  },
  getHSV() {
    const [r, g, b] = this.$parts;
    const value = max(r, g, b);
    const spread = value - min(r, g, b);
    if (!spread) return [0, 0, value];
    const sixths = value == r ? (g - b) / spread : value == g ? 2 + (b - r) / spread : 4 + (r - g) / spread;
    return [((sixths + 6) % 6) / 6, spread / value, value];
  },
});

// Quaternions are [x, y, z, w].
function quaternion(rotation) {
  const x = rotation[0], y = rotation[1], z = rotation[2], half = rotation[3] / 2;
  const length = hypot(x, y, z);
  const scale = sin(half) / length;
  return length ? [x * scale, y * scale, z * scale, cos(half)] : [0, 0, 0, 1];
}

function rotationOf([x, y, z, w]) {
  const length = hypot(x, y, z);
  return withParts(Rotation, length ? [x / length, y / length, z / length, 2 * atan2(length, w)] : [0, 0, 1, 0]);
}

// Returns a vector turned by the quaternion q.
function turned(vector, q) {
  const once = cross(q, vector);
  const twice = cross(q, once);
  const w = q[3];
  return [
    vector[0] + 2 * (w * once[0] + twice[0]),
    vector[1] + 2 * (w * once[1] + twice[1]),
    vector[2] + 2 * (w * once[2] + twice[2]),
  ];
}

function rotationFromVectors(first, second) {
  if (!second?.$isTuple) return withParts(Rotation, [...xyz(first), +second]);
  const [from, to] = [unit(xyz(first)), unit(xyz(second))];
  const axis = cross(from, to);
  if (hypot(...axis) > 1e-12) return withParts(Rotation, [...unit(axis), atan2(hypot(...axis), dot(from, to))]);
  if (dot(from, to) >= 0) return TYPES.SFRotation.initial();
  return withParts(Rotation, [...unit(cross(from, abs(from[0]) < 0.9 ? [1, 0, 0] : [0, 1, 0])), PI]);
}

const Rotation = defineTuple("SFRotation", ["x", "y", "z", "angle"], [0, 1, 0, 0], [0, 0, 1, 0], rotationFromVectors);
Object.assign(Rotation, {
  getAxis() {
    return withParts(Vec3f, this.$parts.slice(0, 3));
  },
  setAxis(vector) {
    this.$parts = [...xyz(vector), this.$parts[3]];
    this.$changed();
  },
  inverse() {
    return withParts(Rotation, [...this.$parts.slice(0, 3), -this.$parts[3]]);
  },
  // This rotation is applied first and then the other, as in the product of their VrmlMatrix objects.
  multiply(rotation) {
    const [a, b] = [quaternion(xyzAngle(rotation)), quaternion(this.$parts)];
    const axis = cross(a, b).map((part, index) => part + a[3] * b[index] + b[3] * a[index]);
    return rotationOf([...axis, a[3] * b[3] - a[0] * b[0] - a[1] * b[1] - a[2] * b[2]]);
  },
  multVec(vector) {
    return withParts(Vec3f, turned(xyz(vector), quaternion(this.$parts)));
  },
  slerp(destination, t) {
    if (t == 0 || t == 1) return TYPES.SFRotation.convert(t == 0 ? this : destination);
    const [from, to] = [quaternion(this.$parts), quaternion(xyzAngle(destination))];
    const cosine = dot(from, to);
    const arc = acos(min(1, abs(cosine)));
    const weight = (share) => (arc < 1e-6 ? share : sin(share * arc));
    const [a, b] = [weight(1 - t), cosine < 0 ? -weight(t) : weight(t)];
    return rotationOf(from.map((part, index) => a * part + b * to[index]));
  },
});

function pixelsFor(array, image) {
  const pixels = TYPES.MFInt32.convert(array ?? []);
  pixels.$owner = image;
  return pixels;
}

function newImage([x, y, comp, array]) {
  const image = withParts(Image, [x | 0, y | 0, comp | 0]);
  image.$parts[3] = pixelsFor(array, image);
  return image;
}

const Image = defineClass("SFImage", Value, newImage);
["x", "y", "comp"].forEach((name, index) => definePart(Image, name, index, (value) => value | 0));
definePart(Image, "array", 3, pixelsFor);
Image.$copyFrom = function (other) {
  other.$parts[3].$owner = this;
  Value.$copyFrom.call(this, other);
};
Image.toString = function () {
  const pixels = this.array.$parts.map((pixel) => `0x${(pixel >>> 0).toString(16).toUpperCase()}`);
  return [this.x, this.y, this.comp, ...pixels].join(" ");
};
TYPES.SFImage = {
  initial: () => newImage([]),
  convert: (value) => (value?.$type == "SFImage" ? newImage(value.$parts) : wrongType(value, "SFImage")),
  read: newImage,
  write: (image) => [image.x, image.y, image.comp, image.array.$parts],
};

const same = (value) => value;

// These are plain ECMAScript values (C.6.2), though many worlds also write `new SFFloat(1)`.
function defineScalar(name, Wrapper, initial, convert) {
  TYPES[name] = { initial: () => initial, convert, read: same, write: same };
  global[name] = function (value = initial) {
    return new.target ? new Wrapper(convert(value)) : convert(value);
  };
}

defineScalar("SFBool", Boolean, false, (value) => Boolean(value instanceof Boolean ? value.valueOf() : value));
defineScalar("SFFloat", Number, 0, Number);
defineScalar("SFInt32", Number, 0, (value) => value | 0);
defineScalar("SFString", String, "", String);
defineScalar("SFTime", Number, 0, Number);
