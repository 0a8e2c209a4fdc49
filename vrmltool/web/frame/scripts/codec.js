// X_ITE's values as the JSON that the bindings read and write. scripting/codec.py describes the forms.
// A node here is X_ITE's inner object. A script can tamper with what its side writes, so nothing that is read is trusted.

import { X3D } from "../x3d.js";

const LARGEST_FLOAT = 3.4028235e38;
const TUPLE_SIZES = { Vec2f: 2, Vec3f: 3, Color: 3, Rotation: 4 };

/** A script gave a value that its field cannot hold. */
export class BadValue extends Error {}

/** X_ITE keeps lists in 32 bits, but a script that reads `[0.1]` must get 0.1. */
function asWritten(number) {
  const short = Math.round(number * 1e3) / 1e3;
  if (Math.fround(short) === number) return short;
  const long = Math.round(number * 1e6) / 1e6;
  return Math.fround(long) === number ? long : number;
}

function listOfNumbers(field) {
  const stored = field.getValue();
  const numbers = Array.from(stored.subarray(0, field.length * field.getComponents()));
  return stored instanceof Float32Array ? numbers.map(asWritten) : numbers;
}

const isFinite32 = (number) => typeof number === "number" && Math.abs(number) <= LARGEST_FLOAT;

/** Any other object could claim a `length` that takes all the frame's memory. */
function asList(encoded) {
  if (!Array.isArray(encoded)) throw new TypeError("a list is needed");
  return encoded;
}

/** Converts values, and numbers the nodes that a world's Scripts have seen. */
export class Codec {
  #issued = 0;
  #nodes = new Map();
  #numbers = new Map();

  get size() {
    return this.#nodes.size;
  }

  number(node) {
    if (!node) return null;
    if (!this.#numbers.has(node)) {
      this.#numbers.set(node, this.#issued);
      this.#nodes.set(this.#issued, node);
      this.#issued += 1;
    }
    return this.#numbers.get(node);
  }

  node(number) {
    if (!this.#nodes.has(number)) throw new Error("a node is needed, not NULL");
    return this.#nodes.get(number);
  }

  /** Forget all other nodes, and return their numbers. */
  keepOnly(numbers) {
    const kept = new Set(numbers);
    const forgotten = [...this.#nodes.keys()].filter((number) => !kept.has(number));
    for (const number of forgotten) {
      this.#numbers.delete(this.#nodes.get(number));
      this.#nodes.delete(number);
    }
    return forgotten;
  }

  /** The value that a field of X_ITE has now. */
  encode(field) {
    const type = field.getTypeName();
    const value = field.getValue();
    if (type === "SFNode") return this.number(value);
    if (type === "MFNode") return value.map((item) => this.number(item.getValue())).filter((number) => number !== null);
    if (type === "MFString") return value.map((item) => item.getValue());
    if (type === "SFImage") return [field.width, field.height, field.comp, [...field.array]];
    if (type.startsWith("MF")) return listOfNumbers(field);
    return typeof value === "object" ? [...value] : value;
  }

  /**
   * A value as the `set` of a field of this type takes it. Throws BadValue.
   * @param {Float64Array[]} packed The lists of numbers that came with the message.
   */
  decode(encoded, type, packed = []) {
    const size = TUPLE_SIZES[type.slice(2)];
    switch (type) {
      case "SFBool":
        return Boolean(encoded);
      case "SFInt32":
        return encoded | 0;
      case "SFString":
        return String(encoded);
      case "SFNode":
        return encoded === null ? null : this.#sceneNode(encoded);
      case "MFNode":
        return encoded.map((number) => this.decode(number, "SFNode")).filter(Boolean);
      case "MFString":
        return encoded.map(String);
      case "MFInt32":
        return Int32Array.from(asList(encoded));
      case "SFImage":
        return imageOf(encoded);
      case "SFTime":
      case "SFFloat":
        if (!(type === "SFTime" ? Number.isFinite(encoded) : isFinite32(encoded))) throw new BadValue("is not finite");
        return encoded;
    }
    if (type.startsWith("SF")) {
      if (encoded.length !== size || !encoded.every(isFinite32)) throw new BadValue("is not finite");
      return new X3D[type](...encoded).getValue();
    }
    const numbers = typeof encoded === "string" ? packed[Number(encoded)] : Float64Array.from(asList(encoded));
    // X_ITE would throw only when it delivers the event, in the middle of its cascade.
    if (size && numbers.length % size) throw new TypeError("the last tuple is not whole");
    for (let at = 0; at < numbers.length; at++) {
      if (!isFinite32(numbers[at])) numbers[at] = 0;
    }
    return numbers;
  }

  /** A ray's hit is no node of X_ITE, so no field of X_ITE can hold it. */
  #sceneNode(number) {
    const node = this.node(number);
    return node instanceof X3D.X3DBaseNode ? node : null;
  }
}

function imageOf([width, height, components, pixels]) {
  const count = width * height;
  const hasComponents = components >= (count ? 1 : 0) && components <= 4;
  if (!(Math.min(width, height) >= 0 && hasComponents && pixels.length >= count)) throw new BadValue("is no image");
  const array = new X3D.MFInt32();
  array.setValue(Int32Array.from(pixels.slice(0, count)));
  return new X3D.SFImage(width, height, components, array).getValue();
}
