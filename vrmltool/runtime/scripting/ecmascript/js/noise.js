// Contact's additions to Math.

// Contact's description says no more of these two than that they give a Gaussian number from -1 to 1, and solid noise.
Math.randomGaussian = function randomGaussian() {
  const normal = Math.sqrt(-2 * Math.log(1 - Math.random())) * Math.cos(2 * Math.PI * Math.random());
  return Math.max(-1, Math.min(normal / 3, 1));
};

// This is Perlin's gradient noise in one dimension: smooth, from -1 to 1, and 0 at each whole number.
Math.noise = function noise(x) {
  const slope = (cell) => Math.imul(Math.imul(cell, 0x9e3779b1) ^ 0x5bd1e995, 0x21f0aaad) / 2 ** 30;
  const [cell, part] = [Math.floor(x), x - Math.floor(x)];
  const blend = part * part * (3 - 2 * part);
  return slope(cell) * part * (1 - blend) + slope(cell + 1) * (part - 1) * blend;
};
