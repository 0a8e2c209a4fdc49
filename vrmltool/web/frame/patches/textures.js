// In VRML97 a colour texture takes the place of diffuseColor and of a Color node, and a texture's alpha takes that of
// transparency (tables 4.5 and 4.6). X3D 4 multiplies them. We give each loaded texture its `components`, which are
// `hasColour` and `hasAlpha`.

import { reportIfCutOff } from "../failures.js";
import { bytesAt, headerOf } from "../images/headers.js";
import { X3D } from "../x3d.js";
import { override } from "./override.js";
import { changeInclude, uniformOf } from "./shaders.js";
import { tintsTexture } from "./x3d_features.js";

const OPAQUE_ALPHA = 0.998;
let leastAlpha = 0; // Texels with less alpha are not drawn.

override(X3D.ImageTexture.prototype, "setImage", async function (setImage) {
  const [image] = this.image;
  const url = image.src;
  const bytes = await bytesAt(url);
  const header = headerOf(bytes);
  if (image.src !== url) return; // The world has changed the URL meanwhile.
  reportIfCutOff(this.URL, bytes, header);
  this.components = header ?? { hasColour: true, hasAlpha: false };
  setImage();
  // Only its pixels tell whether a BMP, or an image in a format of today, uses alpha.
  if (this.components && this.isTransparent()) this.components.hasAlpha = true;
});

override(X3D.PixelTexture.prototype, "set_image__", function (setImage) {
  const count = this._image.comp;
  this.components = { hasColour: count > 2, hasAlpha: count % 2 === 0 };
  setImage();
});

override(X3D.X3DTexture2DNode.prototype, "clearTexture", function (clear) {
  clear();
  this.components = null;
});

/** Texels are stored multiplied by their alpha, so that the colour of a hole leaves no fringe around it. */
function uploadPremultiplied(texture, upload) {
  const gl = texture.getBrowser().getContext();
  gl.pixelStorei(gl.UNPACK_PREMULTIPLY_ALPHA_WEBGL, true);
  gl.pixelStorei(gl.UNPACK_COLORSPACE_CONVERSION_WEBGL, gl.NONE);
  try {
    upload();
  } finally {
    gl.pixelStorei(gl.UNPACK_PREMULTIPLY_ALPHA_WEBGL, false);
  }
}

// The numbers in an image are used as they are, whatever gamma or colour profile it names.
override(X3D.X3DTexture2DNode.prototype, "setTextureData", function (set, width, height, converts, ...rest) {
  uploadPremultiplied(this, () => set(width, height, false, ...rest));
});

override(X3D.X3DTexture2DNode.prototype, "updateTextureData", function (update, data) {
  uploadPremultiplied(this, () => update(data));
});

// X_ITE filters no small texture, and makes mipmaps only for an ImageTexture. Worlds use a few texels as a gradient.
override(X3D.X3DBrowser.prototype, "getMinTextureSize", () => 0);
override(X3D.X3DTexture2DNode.prototype, "canMipMaps", () => true);

// A Background is drawn with whatever these uniforms last held. Its colour is white, so `replacesColour` has no effect.
changeInclude("Texture", (source) => `
#define getTextureColor getX3DTextureColor
${source}
#undef getTextureColor
#if defined(X3D_TEXTURE)
uniform bool replacesColour;
uniform float leastAlpha;
vec4 getTextureColor(const in vec4 colour, const in vec4 specular) {
#if defined(X3D_GEOMETRY_0D) || defined(X3D_GEOMETRY_1D)
  return colour; // Points and lines are not textured (6.24, 6.36).
#else
  vec4 texel = getTexture(0, 0, 0);
  if (texel.a < leastAlpha) discard;
  texel.rgb /= max(texel.a, 1e-6);
  return texel * vec4(replacesColour ? vec3(1) : colour.rgb, colour.a);
#endif
}
#endif
`);

/** The components of the texture on a shape that is being drawn, if it has one. */
export function componentsOf({ shapeNode, appearanceNode }) {
  const hasFaces = shapeNode.getGeometry().geometryType >= 2;
  return hasFaces ? appearanceNode.getTexture()?.components : null;
}

override(X3D.ComposedShader.prototype, "setUniforms", function (set, gl, context, ...rest) {
  set(gl, context, ...rest);
  if (!context.appearanceNode.getTexture()) return;
  const replacing = tintsTexture(context.appearanceNode) ? null : componentsOf(context);
  gl.uniform1i(uniformOf(gl, this, "replacesColour"), replacing?.hasColour ? 1 : 0);
  gl.uniform1f(uniformOf(gl, this, "leastAlpha"), leastAlpha);
  if (replacing?.hasAlpha) gl.uniform1f(this.x3d_Transparency, 0);
});

// X_ITE only sorts whole transparent shapes, so the far side of a tree or a fence would cover the near side. The opaque
// texels of such shapes are therefore drawn first, with their depth.
export function drawOpaqueTexels(gl, transparentShapes) {
  leastAlpha = OPAQUE_ALPHA;
  for (const { renderContext, shapeNode } of transparentShapes) {
    const { appearanceNode } = renderContext;
    if (tintsTexture(appearanceNode) && appearanceNode.getMaterial().isTransparent()) continue; // No texel is opaque.
    if (componentsOf(renderContext)?.hasAlpha) shapeNode.getGeometry().display(gl, renderContext);
  }
  leastAlpha = 0;
}
