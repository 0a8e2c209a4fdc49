// X_ITE draws lines and points one pixel wide, which leaves them fainter than their colour. They get the sizes that
// they have in a picture of `render`, in CSS pixels.

import { browser } from "../browser.js";
import { X3D } from "../x3d.js";
import { override } from "./override.js";
import { changeInclude } from "./shaders.js";

const LINE_WIDTH = 2;
const POINT_SIZE = 3;
const POINTS = 0; // These are two of X_ITE's types of geometry.
const LINES = 1;

let lineStyle;

// X_ITE would fetch its patterns for dashed lines, which no site has, and the page would then list a fault.
override(browser, "getLinetypeTexture", () => null);

override(X3D.Appearance.prototype, "getStyleProperties", (getStyle, geometryType) => {
  if (geometryType === POINTS) return null;
  if (geometryType !== LINES) return getStyle(geometryType);
  if (!lineStyle) {
    lineStyle = new X3D.LineProperties(browser.getPrivateScene());
    lineStyle._applied = false; // The lines are not dashed.
    lineStyle._linewidthScaleFactor = LINE_WIDTH;
    lineStyle.setup();
    // Where WebGL itself can widen lines, X_ITE asks for that only if they are dashed.
    override(lineStyle, "setShaderUniforms", (set, gl, shader) => {
      set(gl, shader);
      if (!lineStyle.getTransformLines()) gl.lineWidth(lineStyle.getLinewidthScaleFactor());
    });
  }
  return lineStyle;
});

// X_ITE's own larger points have soft edges, which it does not blend with what lies behind them.
changeInclude("Vertex", (source) => {
  const size = POINT_SIZE * browser.getBrowserOption("ContentScale");
  return source.replace("gl_PointSize=1.;", `gl_PointSize = float(${size});`);
});
