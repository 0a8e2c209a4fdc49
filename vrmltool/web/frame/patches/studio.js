// The studio look, which a part has in its pictures. tools/render/plan/studio.py gives the reasons for each step, and
// its numbers come to us in the start file.

import { browser } from "../browser.js";
import { start } from "../navigation/state.js";
import { X3D } from "../x3d.js";
import { override } from "./override.js";
import { componentsOf } from "./textures.js";

const BLACK = [0, 0, 0];
const WHITE = [1, 1, 1];

let lights;
let standIn; // This Material lends its shader to the faces that have none, since the studio lights them too.

const scaled = (colour, factor) => colour.map((channel) => channel * factor);
const hasFaces = (geometry) => geometry.geometryType >= 2;

/** Darken a colour, keeping its hue, until no channel is above `brightest`. */
function atMost(colour, brightest) {
  const highest = Math.max(...colour);
  return highest > brightest ? scaled(colour, brightest / highest) : colour;
}

/** A light that moves with the camera, as the headlight does. */
function studioLight([towards, intensity, ambientIntensity]) {
  const light = browser.createHeadlight();
  const [x, y, z] = towards;
  light.lightNode._direction = new X3D.Vector3(-x, -y, -z);
  light.lightNode._intensity = intensity;
  light.lightNode._ambientIntensity = ambientIntensity;
  light.setGlobalVariables();
  return light;
}

override(X3D.X3DLayerNode.prototype, "draw", function (draw) {
  if (start.lights) {
    lights ??= start.lights.map(studioLight);
    const keys = lights.map((light) => light.lightNode.getLightKey());
    this.getGlobalLights().splice(0, Infinity, ...lights);
    this.getGlobalLightsKeys().splice(0, Infinity, ...keys);
  }
  draw();
});

override(X3D.Appearance.prototype, "getShader", function (getShader, geometry, context) {
  if (!start.studio || !hasFaces(geometry) || this.getMaterial() instanceof X3D.Material) {
    return getShader(geometry, context);
  }
  if (!standIn) {
    standIn = new X3D.Material(browser.getPrivateScene());
    standIn.setup();
  }
  return standIn.getShader(geometry, context);
});

function toneLines(gl, shader, context, geometry) {
  const { palestLine } = start.studio;
  const colour = [...context.appearanceNode.getMaterial().emissiveColorArray];
  const isLost = start.background.length && !geometry.colorMaterial && Math.min(...colour) > palestLine;
  if (isLost) gl.uniform3fv(shader.x3d_EmissiveColor, scaled(colour, palestLine / 2));
}

function toneFaces(gl, shader, context, geometry) {
  const { darkest, palestFace, strongestHighlight, broadestHighlight, brightestSum } = start.studio;
  const material = context.appearanceNode.getMaterial();
  const isLit = material instanceof X3D.Material;
  const hasOwnColours = geometry.colorMaterial || componentsOf(context)?.hasColour;
  const emissive = isLit ? [...material.emissiveColorArray] : BLACK;
  const specular = isLit ? [...material.specularColorArray] : BLACK;
  let colour = isLit && !hasOwnColours ? [...material.diffuseColorArray] : WHITE;

  // 1. A surface that only glows keeps its colour.
  if (Math.max(...colour) === 0 && Math.max(...emissive) > darkest) return;

  // 2. A glow becomes part of the colour, which is then kept away from black and from white.
  if (!hasOwnColours) {
    const withGlow = colour.map((channel, at) => channel + emissive[at]);
    colour = atMost(withGlow, 1);
    const lift = Math.max(darkest - Math.max(...colour), 0);
    colour = colour.map((channel) => channel + lift);
    colour = scaled(colour, palestFace / Math.max(Math.min(...colour), palestFace));
  }

  // 3. A highlight may use only the room that the colour leaves.
  const room = Math.min(strongestHighlight, brightestSum - Math.max(...colour));
  gl.uniform3fv(shader.x3d_DiffuseColor, colour);
  gl.uniform3fv(shader.x3d_EmissiveColor, BLACK);
  gl.uniform3fv(shader.x3d_SpecularColor, atMost(specular, room));
  gl.uniform1f(shader.x3d_Shininess, Math.max(material.shininess ?? 0, broadestHighlight));
  gl.uniform1f(shader.x3d_AmbientIntensity, 1);
}

override(X3D.ComposedShader.prototype, "setUniforms", function (set, gl, context, geometry, ...rest) {
  set(gl, context, geometry, ...rest);
  if (!start.studio) return;
  const tone = hasFaces(geometry) ? toneFaces : toneLines;
  tone(gl, this, context, geometry);
});
