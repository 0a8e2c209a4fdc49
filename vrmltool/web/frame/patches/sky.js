// The sky and the ground of a Background (6.5). X_ITE draws a cone from each angle to the next, so a wide band has the
// wrong gradient. It also draws nothing if colours are missing, and carries the ground on to the horizon.

import { X3D } from "../x3d.js";
import { override } from "./override.js";

const WIDEST_BAND = Math.PI / 24;
const SEGMENTS = 48;
const BLACK = [0, 0, 0];

const clamp = (value, highest) => Math.min(Math.max(value, 0), highest);

/** Rising angles from a pole, each with its colour. A colour without an angle is left out, and the other way round. */
function stopsOf(angles, colours) {
  const stops = [];
  let angle = 0;
  for (let index = 0; index < Math.min(colours.length, angles.length + 1); index += 1) {
    if (index > 0) angle = Math.max(angle, clamp(angles[index - 1], Math.PI));
    stops.push({ angle, colour: Array.from(colours[index], (channel) => clamp(channel, 1)) });
  }
  return stops;
}

/** Add stops between the given ones, until the bands between them are close to a sphere. */
function subdivided(stops) {
  const result = stops.slice(0, 1);
  for (let index = 1; index < stops.length; index += 1) {
    const from = stops[index - 1];
    const to = stops[index];
    const steps = Math.max(Math.ceil((to.angle - from.angle) / WIDEST_BAND), 1);
    for (let step = 1; step <= steps; step += 1) {
      const between = (first, last) => first + ((last - first) * step) / steps;
      const colour = from.colour.map((channel, at) => between(channel, to.colour[at]));
      result.push({ angle: between(from.angle, to.angle), colour });
    }
  }
  return result;
}

/** Add triangles that face inwards. `pole` is 1 if the angles start at the zenith, and -1 for the nadir. */
function addBands(background, stops, pole) {
  const addCorner = ({ angle, colour }, segment) => {
    const turn = (pole * 2 * Math.PI * (segment % SEGMENTS)) / SEGMENTS;
    const radius = Math.sin(angle);
    background.sphere.push(radius * Math.sin(turn), pole * Math.cos(angle), radius * Math.cos(turn), 1);
    background.colors.push(...colour, 1);
  };
  const rings = subdivided(stops);
  for (let ring = 1; ring < rings.length; ring += 1) {
    const inner = rings[ring - 1];
    const outer = rings[ring];
    for (let segment = 0; segment < SEGMENTS; segment += 1) {
      addCorner(inner, segment);
      addCorner(outer, segment + 1);
      addCorner(outer, segment);
      addCorner(inner, segment);
      addCorner(inner, segment + 1);
      addCorner(outer, segment + 1);
    }
  }
}

override(X3D.X3DBackgroundNode.prototype, "build", function (buildPlain) {
  if (this._skyColor.length === 1 && this._groundColor.length === 0) {
    buildPlain();
    return;
  }
  this.colors.length = 0;
  this.sphere.length = 0;
  const sky = stopsOf(this._skyAngle, this._skyColor);
  if (!sky.length) sky.push({ angle: 0, colour: BLACK });
  sky.push({ angle: Math.PI, colour: sky.at(-1).colour });
  addBands(this, sky, 1);
  addBands(this, stopsOf(this._groundAngle, this._groundColor), -1);
  this.transferSphere();
});
