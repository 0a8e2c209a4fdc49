// Where X_ITE's lights differ from those of VRML97's lighting equation (4.14.4).

import { X3D } from "../x3d.js";
import { override } from "./override.js";

const MOST_LIGHTS = 64;
const VECTORS_PER_LIGHT = 18; // A light takes at most this many of a shader's uniform vectors.
const OTHER_VECTORS = 64;

// X_ITE lets the DirectionalLight of an older world shine on everything. It lights only what is in its group (6.16).
override(X3D.DirectionalLight.prototype, "initialize", function (initialize) {
  this._global = false;
  initialize();
});

// X_ITE turns off a light whose intensity is 0, and its ambient light with it.
override(X3D.X3DLightNode.prototype, "set_on__", function (setOn) {
  setOn();
  if (!this._on.getValue() || !this.getEnabled()) return;
  delete this.push;
  delete this.pop;
});

// X_ITE would cut an ambientIntensity at 1. More is out of range, but exporters wrote it and browsers obeyed.
override(X3D.X3DLightNode.prototype, "getAmbientIntensity", function () {
  return Math.max(this._ambientIntensity.getValue(), 0);
});

// X_ITE leaves out all but eight lights, although the graphics card has room for more.
override(X3D.X3DBrowser.prototype, "getMaxLights", function () {
  this.roomForLights ??= Math.floor((this.getMaxFragmentUniformVectors() - OTHER_VECTORS) / VECTORS_PER_LIGHT);
  return Math.min(this.roomForLights, MOST_LIGHTS);
});

// In an older world X_ITE applies the texture after the lights, so that it would tint highlights and emissiveColor too.
// For a Material of today it applies it to the diffuse colour alone, as VRML97 does.
override(X3D.Material.prototype, "initialize", function (initialize) {
  delete this.getMaterialKey;
  initialize();
});
