// Blends transparent shapes from back to front at each pixel, by depth peeling.
//
// WebGL cannot read a multisampled buffer, so only depths are peeled, at the middle of each pixel. They then tell which
// layer a fragment belongs to, while the layers are drawn straight into X_ITE's buffer. That keeps the antialiasing, and
// draws every fragment exactly once, even where two panes coincide or lie behind the last layer.

import { X3D } from "../x3d.js";
import { override } from "./override.js";
import { changeInclude, uniformOf } from "./shaders.js";

const OFF = 0; // These are the steps, as the shader knows them.
const FIND_DEPTH = 1;
const BLEND = 2;
const FIRST_UNIT = 1; // X_ITE hands out texture units from the highest down.
const SAMPLERS = ["nearerDepths", "layerDepths", "fartherDepths"];

const DECLARATIONS = `
#if defined(X3D_ALPHA_MODE_BLEND)
uniform int peelingStep;
uniform bool hasNearerLayer, hasFartherLayer;
uniform highp sampler2D ${SAMPLERS.join(", ")};

float depthIn(highp sampler2D depths) {
  return texelFetch(depths, ivec2(gl_FragCoord.xy), 0).r;
}

bool isInAnotherLayer() {
  const float ROUNDING = 1.2e-7;
  float z = gl_FragCoord.z;
  if (peelingStep == ${OFF}) return false;
  if (peelingStep == ${FIND_DEPTH}) return hasNearerLayer && z <= depthIn(nearerDepths) + ROUNDING;

  // A triangle that misses the middle of the pixel has no layer of its own, so layers meet half way between their depths.
  float layer = depthIn(layerDepths);
  if (hasNearerLayer && z < (depthIn(nearerDepths) + layer) / 2.) return true;
  return hasFartherLayer && z >= (layer + depthIn(fartherDepths)) / 2.;
}
#endif
`;

const SHADING = "vec4 finalColor=getMaterialColor(gl_FragCoord);";

// A texture is read before any fragment is discarded, since its filter needs the neighbouring fragments.
const SHADING_OF_ONE_LAYER = `
#if defined(X3D_ALPHA_MODE_BLEND) && !defined(X3D_TEXTURE)
if (isInAnotherLayer()) discard;
vec4 finalColor = vec4(0);
if (peelingStep != ${FIND_DEPTH}) finalColor = getMaterialColor(gl_FragCoord);
#else
${SHADING}
#if defined(X3D_ALPHA_MODE_BLEND)
if (finalColor.a == 0. || isInAnotherLayer()) discard;
#endif
#endif
`;

changeInclude("Fragment", (source) => {
  return source.replace("void main()", `${DECLARATIONS}\nvoid main()`).replace(SHADING, SHADING_OF_ONE_LAYER);
});

let depthBuffers = []; // There is one for each layer, with the nearest first.
let pass = null;
const shadersInUse = new Map(); // Each shader has the pass for which its uniforms are set.

override(X3D.ComposedShader.prototype, "setUniforms", function (set, gl, ...rest) {
  set(gl, ...rest);
  if (!pass || shadersInUse.get(this) === pass) return;
  shadersInUse.set(this, pass);
  for (const [name, value] of Object.entries(pass)) gl.uniform1i(uniformOf(gl, this, name), Number(value));
  for (const [index, name] of SAMPLERS.entries()) gl.uniform1i(uniformOf(gl, this, name), FIRST_UNIT + index);
});

function createDepthBuffer(gl, width, height) {
  const texture = gl.createTexture();
  gl.activeTexture(gl.TEXTURE0 + FIRST_UNIT);
  gl.bindTexture(gl.TEXTURE_2D, texture);
  gl.texStorage2D(gl.TEXTURE_2D, 1, gl.DEPTH_COMPONENT32F, width, height);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.NEAREST);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, gl.NEAREST);
  const framebuffer = gl.createFramebuffer();
  gl.bindFramebuffer(gl.FRAMEBUFFER, framebuffer);
  gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.DEPTH_ATTACHMENT, gl.TEXTURE_2D, texture, 0);
  return { texture, framebuffer };
}

// X_ITE replaces its buffer when the size of the page changes.
override(X3D.MultiSampleFramebuffer.prototype, "dispose", function (dispose) {
  for (const { texture, framebuffer } of depthBuffers) {
    this.context.deleteFramebuffer(framebuffer);
    this.context.deleteTexture(texture);
  }
  depthBuffers = [];
  dispose();
});

/** Bind the depths of some layers, in the order of SAMPLERS. */
function bindDepths(gl, layers) {
  for (const index of SAMPLERS.keys()) {
    gl.activeTexture(gl.TEXTURE0 + FIRST_UNIT + index);
    gl.bindTexture(gl.TEXTURE_2D, depthBuffers[layers[index]]?.texture ?? null);
  }
}

/**
 * Call `draw` twice for each layer. The last layer also takes all that lies behind it, in the order of drawing.
 * @param {WebGL2RenderingContext} gl
 * @param {any} target X_ITE's buffer, with the opaque shapes in it.
 * @param {number} layerCount
 * @param {() => void} draw
 */
export function drawInLayers(gl, target, layerCount, draw) {
  // 1. Find the depth of each layer, from front to back.
  gl.depthMask(true);
  for (let layer = 0; layer < layerCount; layer += 1) {
    depthBuffers[layer] ??= createDepthBuffer(gl, target.getWidth(), target.getHeight());
    bindDepths(gl, [layer - 1]);
    gl.bindFramebuffer(gl.FRAMEBUFFER, depthBuffers[layer].framebuffer);
    gl.clear(gl.DEPTH_BUFFER_BIT);
    pass = { peelingStep: FIND_DEPTH, hasNearerLayer: layer > 0 };
    draw();
  }

  // 2. Blend the layers, from back to front.
  gl.depthMask(false);
  target.bind();
  for (let layer = layerCount - 1; layer >= 0; layer -= 1) {
    bindDepths(gl, [layer - 1, layer, layer + 1]);
    pass = { peelingStep: BLEND, hasNearerLayer: layer > 0, hasFartherLayer: layer < layerCount - 1 };
    draw();
  }

  // 3. Turn peeling off in each shader. A Background may share one, and sets no uniform of ours.
  pass = null;
  for (const shader of shadersInUse.keys()) {
    shader.enable(gl);
    gl.uniform1i(uniformOf(gl, shader, "peelingStep"), OFF);
  }
  shadersInUse.clear();
}
