// The field objects that X3D added (ISO/IEC 19777-1). A field of such a type has the nearest of VRML97's types, as
// language/schema/x3d.py lists them, so a vector of four or a matrix is a list of numbers when it is in a field.

/* global IDENTITY, Matrix, TYPES, Value, X3D_GLOBALS, cos, defineClass, defineProperty, defineTuple, defineVector,
   isArray, isOffered, matrixOf, partsOf, sin, withParts */

defineVector("SFVec4f", ["x", "y", "z", "w"], [0, 0, 0, 0]);
const ColorRGBA = defineTuple("SFColorRGBA", ["r", "g", "b", "a"], [0, 0, 0, 0], [0, 0, 0, 0]);
ColorRGBA.getHSV = TYPES.SFColor.prototype.getHSV;
ColorRGBA.setHSV = function (...hsv) {
  const color = TYPES.SFColor.initial();
  color.setHSV(...hsv);
  this.$parts = [...color.$parts, this.a];
};

// A field that holds one of those two as a list of four numbers still has its components.
for (const names of ["xyzw", "rgba"]) {
  for (const [index, name] of Array.from(names).entries()) {
    defineProperty(global.MFFloat.prototype, name, {
      get() {
        return this.$parts.length == 4 && isOffered(name) ? this.$parts[index] : undefined;
      },
      set(value) {
        if (this.$parts.length == 4) this.$put(index, +value);
        else defineProperty(this, name, { value, writable: true, configurable: true });
      },
    });
  }
}

/** Defines a matrix that is indexed by one number. `places` says where its numbers lie among those of a VrmlMatrix. */
function defineMatrix(name, places) {
  const wrap = (entries) => ({ __proto__: prototype, $entries: entries });
  const prototype = defineClass(name, Matrix, (args) => {
    const numbers = args[0]?.$parts ?? args[0]?.$entries ?? args;
    const entries = IDENTITY.slice();
    places.forEach((place, index) => (entries[place] = +(numbers[index] ?? entries[place])));
    return wrap(entries);
  });
  for (const [index, place] of places.entries()) {
    defineProperty(prototype, index, {
      get() {
        return this.$entries[place];
      },
      set(value) {
        this.$entries[place] = +value;
      },
    });
  }
  defineProperty(prototype, "$parts", {
    get() {
      return places.map((place) => this.$entries[place]);
    },
  });
  defineProperty(prototype, "equals", Object.getOwnPropertyDescriptor(Value, "equals"));
  prototype.inverse = function () {
    return wrap(Matrix.inverse.call(this).$entries);
  };
  prototype.transpose = function () {
    return wrap(Matrix.transpose.call(this).$entries);
  };
  for (const method of ["multLeft", "multRight"]) {
    prototype[method] = function (other) {
      return wrap(Matrix[method].call(this, other?.$isMany ? prototype.constructor(other) : other).$entries);
    };
  }
  prototype.toString = function () {
    return this.$parts.join(" ");
  };
  return prototype;
}

defineMatrix("SFMatrix4f", Array.from(IDENTITY.keys()));

// An SFMatrix3f transforms the plane, so it is a VrmlMatrix that leaves z alone.
const inSpace = (vector, z) => vector && [...partsOf(vector, 2, "SFVec2f"), z];
const aboutZ = (angle) => [0, 0, 1, +(angle ?? 0)];
Object.assign(defineMatrix("SFMatrix3f", [0, 1, 3, 4, 5, 7, 12, 13, 15]), {
  setTransform(translation, rotation, scale, scaleOrientation, center) {
    const parts = [inSpace(translation, 0), aboutZ(rotation), inSpace(scale, 1), aboutZ(scaleOrientation)];
    Matrix.setTransform.call(this, ...parts, inSpace(center, 0));
  },
  // The rotation is an SFVec3f, which holds its cosine, its sine and its angle, as in X_ITE.
  getTransform(translation, rotation, scale) {
    const [shift, turn, factors] = [TYPES.SFVec3f.initial(), TYPES.SFRotation.initial(), TYPES.SFVec3f.initial()];
    Matrix.getTransform.call(this, shift, turn, factors);
    const angle = turn.z < 0 ? -turn.angle : turn.angle;
    translation?.$copyFrom({ $parts: shift.$parts.slice(0, 2) });
    rotation?.$copyFrom({ $parts: [cos(angle), sin(angle), angle] });
    scale?.$copyFrom({ $parts: factors.$parts.slice(0, 2) });
  },
  multVecMatrix(vector) {
    const moved = matrixOf(this.$entries).multVecMatrix(inSpace(vector, 0));
    return withParts(TYPES.SFVec2f.prototype, moved.$parts.slice(0, 2));
  },
  multMatrixVec(vector) {
    return this.transpose().multVecMatrix(vector);
  },
});

for (const name of ["ColorRGBA", "Vec4f", "Matrix3f", "Matrix4f"]) {
  global[`SF${name}`].prototype.$isWide = true;
  X3D_GLOBALS[`SF${name}`] = global[`SF${name}`];
  X3D_GLOBALS[`MF${name}`] = function (...values) {
    return values.length == 1 && isArray(values[0]) ? values[0].slice() : values;
  };
  delete global[`SF${name}`];
}

// Numbers are doubles in every object, and MFInt32 turns true and false into 1 and 0.
X3D_GLOBALS.MFBool = global.MFInt32;
for (const count of ["SF", "MF"]) {
  X3D_GLOBALS[`${count}Double`] = global[`${count}Float`];
  for (const name of ["Vec2", "Vec3", "Vec4", "Matrix3", "Matrix4"]) {
    X3D_GLOBALS[`${count}${name}d`] = global[`${count}${name}f`] ?? X3D_GLOBALS[`${count}${name}f`];
  }
}
