// In VRML97 a colour texture takes the place of diffuseColor, and a texture's alpha that of transparency (table 4.6).
// X3D multiplies them.

import { X3D } from "../x3d.js";
import { override } from "./override.js";

function hasColour(pixels) {
  for (let at = 0; at < pixels.length; at += 4) {
    if (pixels[at] !== pixels[at + 1] || pixels[at] !== pixels[at + 2]) return true;
  }
  return false;
}

// A browser does not tell how many components an image has, so its pixels decide. X_ITE has them at hand only here.
override(X3D.X3DSingleTextureNode.prototype, "isImageTransparent", function (isTransparent, pixels) {
  this.hasColour = hasColour(pixels);
  return isTransparent(pixels);
});

// A movie always counts as a colour texture.
override(X3D.MovieTexture.prototype, "setMediaElement", function (set, media) {
  this.hasColour = Boolean(media);
  set(media);
});

// A PixelTexture states its number of components.
override(X3D.PixelTexture.prototype, "setTextureData", function (set, ...values) {
  this.hasColour = this._image.comp > 2;
  set(...values);
});

// X_ITE's shaders still multiply, so the material's part of the product is made neutral.
override(X3D.ComposedShader.prototype, "setUniforms", function (set, gl, context, ...rest) {
  set(gl, context, ...rest);
  const texture = context.appearanceNode.getTexture();
  if (texture?.hasColour) gl.uniform3f(this.x3d_DiffuseColor, 1, 1, 1);
  if (texture?.isTransparent()) gl.uniform1f(this.x3d_Transparency, 0);
});
