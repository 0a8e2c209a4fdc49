// VrmlMatrix (C.6.19). It acts on row vectors, so the translation is in its last row.
//
// `$entries` holds its 16 numbers row by row, as do the plain arrays in this file.

/* global Vec3f, abs, cross, defineClass, defineProperty, dot, partsOf, quaternion, rotationOf, turned, unit,
   withParts, wrongType, xyz, xyzAngle */

const FOUR = [0, 1, 2, 3];
const IDENTITY = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];
const tabulate = (entry) => IDENTITY.map((_, index) => entry(index >> 2, index & 3));
const transposed = (entries) => tabulate((row, column) => entries[4 * column + row]);
const rowOf = (entries, row, length) => entries.slice(4 * row, 4 * row + length);

function entriesOf(matrix) {
  return matrix?.$type == "VrmlMatrix" ? matrix.$entries : wrongType(matrix, "object of VrmlMatrix");
}

function matrixOf(entries = IDENTITY.slice()) {
  return { __proto__: Matrix, $entries: entries };
}

function product(a, b) {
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
  for (let column = 0; column < 3; column++) entries[12 + column] += offset[column];
  return entries;
}

const AXES = [[1, 0, 0], [0, 1, 0], [0, 0, 1]];

function turning(rotation) {
  const q = quaternion(rotation);
  const x = turned(AXES[0], q), y = turned(AXES[1], q), z = turned(AXES[2], q);
  return [x[0], x[1], x[2], 0, y[0], y[1], y[2], 0, z[0], z[1], z[2], 0, 0, 0, 0, 1];
}

// Returns the entries for the part of a Transform that comes before its rotation (6.52).
function scaling(scale, scaleOrientation, center) {
  const factors = [...scale, 1];
  const orientation = turning(scaleOrientation);
  const toCenter = shift(IDENTITY.slice(), center.map((part) => -part));
  const stretch = tabulate((row, column) => (row == column ? factors[row] : 0));
  return [toCenter, transposed(orientation), stretch, orientation].reduce(product);
}

function applied(m, vector) {
  const parts = vector?.$type === "SFVec3f" ? vector.$parts : xyz(vector);
  const x = parts[0], y = parts[1], z = parts[2];
  const w = x * m[3] + y * m[7] + z * m[11] + m[15] || 1;
  return withParts(Vec3f, [
    (x * m[0] + y * m[4] + z * m[8] + m[12]) / w,
    (x * m[1] + y * m[5] + z * m[9] + m[13]) / w,
    (x * m[2] + y * m[6] + z * m[10] + m[14]) / w,
  ]);
}

// Inverts by Gauss-Jordan elimination. A singular matrix gives the identity.
function inverted(entries) {
  const rows = FOUR.map((row) => [...rowOf(entries, row, 4), ...rowOf(IDENTITY, row, 4)]);
  for (const step of FOUR) {
    const best = FOUR.slice(step).reduce((a, b) => (abs(rows[b][step]) > abs(rows[a][step]) ? b : a));
    [rows[step], rows[best]] = [rows[best], rows[step]];
    const pivot = rows[step][step];
    if (!pivot) return IDENTITY.slice();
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
    return applied(this.$entries, vector);
  },
  multMatrixVec(vector) {
    return applied(transposed(this.$entries), vector);
  },
  toString() {
    return this.$entries.join(" ");
  },
});
