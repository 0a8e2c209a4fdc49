// VrmlMatrix (C.6.19). It acts on row vectors, so the translation is in its last row.
//
// `$entries` holds its 16 numbers row by row, as do the plain arrays in this file.

/* global Vec3f, abs, cross, defineClass, defineProperty, dot, partsOf, quaternion, rotationOf, unit,
   wrongType, xyz, xyzAngle */

const FOUR = [0, 1, 2, 3];
const identity = () => [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];
const IDENTITY = identity();
const tabulate = (entry) => IDENTITY.map((_, index) => entry(index >> 2, index & 3));
const transposed = (entries) => tabulate((row, column) => entries[4 * column + row]);
const rowOf = (entries, row, length) => entries.slice(4 * row, 4 * row + length);

function entriesOf(matrix) {
  return matrix?.$entries ?? wrongType(matrix, "object of VrmlMatrix");
}

function matrixOf(entries = identity()) {
  return { __proto__: Matrix, $entries: entries };
}

const isAffine = (m) => m[3] === 0 && m[7] === 0 && m[11] === 0 && m[15] === 1;

// This is `product` for the usual matrices, whose last column is 0 0 0 1. Worlds call it for each joint of each frame.
function affineProduct(a, b) {
  const a0 = a[0], a1 = a[1], a2 = a[2], b0 = b[0], b1 = b[1], b2 = b[2];
  const a4 = a[4], a5 = a[5], a6 = a[6], b4 = b[4], b5 = b[5], b6 = b[6];
  const a8 = a[8], a9 = a[9], a10 = a[10], b8 = b[8], b9 = b[9], b10 = b[10];
  const x = a[12], y = a[13], z = a[14];
  return [
    a0 * b0 + a1 * b4 + a2 * b8, a0 * b1 + a1 * b5 + a2 * b9, a0 * b2 + a1 * b6 + a2 * b10, 0,
    a4 * b0 + a5 * b4 + a6 * b8, a4 * b1 + a5 * b5 + a6 * b9, a4 * b2 + a5 * b6 + a6 * b10, 0,
    a8 * b0 + a9 * b4 + a10 * b8, a8 * b1 + a9 * b5 + a10 * b9, a8 * b2 + a9 * b6 + a10 * b10, 0,
    x * b0 + y * b4 + z * b8 + b[12], x * b1 + y * b5 + z * b9 + b[13], x * b2 + y * b6 + z * b10 + b[14], 1,
  ];
}

function product(a, b) {
  if (isAffine(a) && isAffine(b)) return affineProduct(a, b);
  const entries = [];
  for (let row = 0; row < 16; row += 4) {
    const x = a[row], y = a[row + 1], z = a[row + 2], w = a[row + 3];
    entries.push(
      x * b[0] + y * b[4] + z * b[8] + w * b[12],
      x * b[1] + y * b[5] + z * b[9] + w * b[13],
      x * b[2] + y * b[6] + z * b[10] + w * b[14],
      x * b[3] + y * b[7] + z * b[11] + w * b[15],
    );
  }
  return entries;
}

// Adds a translation to the entries of an affine matrix, and returns them.
function shift(entries, offset) {
  entries[12] += offset[0];
  entries[13] += offset[1];
  entries[14] += offset[2];
  return entries;
}

// Each row is a coordinate axis after the rotation.
function turning(rotation) {
  const q = quaternion(rotation);
  const x = q[0], y = q[1], z = q[2], w = q[3];
  return [
    1 - 2 * (y * y + z * z), 2 * (x * y + w * z), 2 * (x * z - w * y), 0,
    2 * (x * y - w * z), 1 - 2 * (x * x + z * z), 2 * (y * z + w * x), 0,
    2 * (x * z + w * y), 2 * (y * z - w * x), 1 - 2 * (x * x + y * y), 0,
    0, 0, 0, 1,
  ];
}

// Returns the entries for the part of a Transform that comes before its rotation (6.52).
function scaling(scale, scaleOrientation, center) {
  const factors = [...scale, 1];
  const orientation = turning(scaleOrientation);
  const toCenter = shift(identity(), center.map((part) => -part));
  const stretch = tabulate((row, column) => (row == column ? factors[row] : 0));
  return [toCenter, transposed(orientation), stretch, orientation].reduce(product);
}

// Inverts by Gauss-Jordan elimination. A singular matrix gives the identity.
function inverted(entries) {
  const rows = FOUR.map((row) => [...rowOf(entries, row, 4), ...rowOf(IDENTITY, row, 4)]);
  for (const step of FOUR) {
    const best = FOUR.slice(step).reduce((a, b) => (abs(rows[b][step]) > abs(rows[a][step]) ? b : a));
    [rows[step], rows[best]] = [rows[best], rows[step]];
    const pivot = rows[step][step];
    if (!pivot) return identity();
    rows[step] = rows[step].map((entry) => entry / pivot);
    for (const row of FOUR) {
      const factor = rows[row][step];
      if (row != step) rows[row] = rows[row].map((entry, column) => entry - factor * rows[step][column]);
    }
  }
  return rows.flatMap((row) => row.slice(4));
}

// Returns the rotation that takes the coordinate axes to x, y and z. Each candidate is its quaternion times one of
// that quaternion's own parts; the largest part loses the least precision.
function rotationOfAxes(x, y, z) {
  const candidates = [
    [1 + x[0] - y[1] - z[2], x[1] + y[0], x[2] + z[0], y[2] - z[1]],
    [x[1] + y[0], 1 - x[0] + y[1] - z[2], y[2] + z[1], z[0] - x[2]],
    [x[2] + z[0], y[2] + z[1], 1 - x[0] - y[1] + z[2], x[1] - y[0]],
    [y[2] - z[1], z[0] - x[2], x[1] - y[0], 1 + x[0] + y[1] + z[2]],
  ];
  const best = candidates[FOUR.reduce((a, b) => (candidates[b][b] > candidates[a][a] ? b : a))];
  return rotationOf(best[3] < 0 ? best.map((part) => -part) : best);
}

const Matrix = defineClass("VrmlMatrix", Object.prototype, (args) => {
  if (!args.length) return matrixOf();
  if (args[0]?.$type == "VrmlMatrix") return matrixOf(args[0].$entries.slice());
  return matrixOf(IDENTITY.map((entry, index) => +(args[index] ?? entry)));
});

// The annex indexes a matrix by row and column, and Contact by one number up to 15. So `matrix[1]` is a row, which
// stands for the second of the 16 entries when it is used as a number.
const Row = {
  length: 4,
  valueOf() {
    return this.$matrix.$entries[this.$row];
  },
  toString() {
    return String(this.valueOf());
  },
};
for (const column of FOUR) {
  defineProperty(Row, column, {
    get() {
      return this.$matrix.$entries[4 * this.$row + column];
    },
    set(value) {
      this.$matrix.$entries[4 * this.$row + column] = +value;
    },
  });
}
for (const index of IDENTITY.keys()) {
  defineProperty(Matrix, index, {
    get() {
      return index < 4 ? { __proto__: Row, $matrix: this, $row: index } : this.$entries[index];
    },
    set(value) {
      this.$entries[index] = +value;
    },
  });
}

Object.assign(Matrix, {
  setTransform(translation, rotation, scale, scaleOrientation, center) {
    let entries = turning(xyzAngle(rotation ?? [0, 0, 1, 0]));
    if ((scale ?? center) != null) {
      const centre = xyz(center ?? [0, 0, 0]);
      const scaled = scaling(xyz(scale ?? [1, 1, 1]), xyzAngle(scaleOrientation ?? [0, 0, 1, 0]), centre);
      entries = shift(product(scaled, entries), centre);
    }
    this.$entries = shift(entries, xyz(translation ?? [0, 0, 0]));
  },
  getTransform(translation, rotation, scale) {
    const rows = [0, 1, 2].map((row) => rowOf(this.$entries, row, 3));
    const x = unit(rows[0]);
    const z = unit(cross(rows[0], rows[1]));
    const axes = [x, cross(z, x), z];
    const fill = (target, size, type, parts) => {
      if (target && partsOf(target, size, type)) target.$copyFrom({ $parts: parts });
    };
    fill(translation, 3, "SFVec3f", rowOf(this.$entries, 3, 3));
    fill(rotation, 4, "SFRotation", rotationOfAxes(...axes).$parts);
    fill(scale, 3, "SFVec3f", rows.map((row, index) => dot(row, axes[index])));
  },
  inverse() {
    return matrixOf(inverted(this.$entries));
  },
  transpose() {
    return matrixOf(transposed(this.$entries));
  },
  multLeft(matrix) {
    return matrixOf(product(entriesOf(matrix), this.$entries));
  },
  multRight(matrix) {
    return matrixOf(product(this.$entries, entriesOf(matrix)));
  },
  multVecMatrix(vector) {
    const m = this.$entries;
    const parts = vector?.$type === "SFVec3f" ? vector.$parts : xyz(vector);
    const x = parts[0], y = parts[1], z = parts[2];
    const applied = [
      x * m[0] + y * m[4] + z * m[8] + m[12],
      x * m[1] + y * m[5] + z * m[9] + m[13],
      x * m[2] + y * m[6] + z * m[10] + m[14],
    ];
    if (m[3] || m[7] || m[11] || m[15] !== 1) {
      const w = x * m[3] + y * m[7] + z * m[11] + m[15] || 1;
      for (let at = 0; at < 3; at++) applied[at] /= w;
    }
    return { __proto__: Vec3f, $parts: applied };
  },
  multMatrixVec(vector) {
    return matrixOf(transposed(this.$entries)).multVecMatrix(vector);
  },
  toString() {
    return this.$entries.join(" ");
  },
});
