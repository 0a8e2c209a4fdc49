// X_ITE only sorts whole transparent shapes by their middles, which is wrong where they cross, nest or lie close. Glass,
// which here is any face that is transparent without a texture's alpha, is therefore blended in layers.

import { X3D } from "../x3d.js";
import { drawInLayers } from "./depth_peeling.js";
import { override } from "./override.js";
import { componentsOf, drawOpaqueTexels } from "./textures.js";

// Each layer draws the shapes twice and needs a buffer, so a large scene gets fewer. docs/viewing.md has these bounds.
const MOST_LAYERS = 8;
const SHAPES_IN_ALL_LAYERS = 1600;
const TRIANGLES_IN_ALL_LAYERS = 2e6;
const PIXELS_IN_ALL_LAYERS = 36e6;

const FAINTEST = 2 / 255; // The order of layers does not matter once less of their light than this gets through.
const CONVEX = new Set(["Box", "Cone", "Cylinder", "Sphere"]);

const hasAlphaTexture = (context) => componentsOf(context)?.hasAlpha;
const isGlass = (context) => context.shapeNode.getGeometry().geometryType >= 2 && !hasAlphaTexture(context);
const transparencyOf = (context) => context.appearanceNode.getMaterial()._transparency.getValue();
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

/** Worlds use wholly transparent shapes as walls and as places to click. */
function isVisible(context) {
  return transparencyOf(context) < 1 || hasAlphaTexture(context);
}

/** How many times a shape can cover one pixel. */
function mostLayersOf({ shapeNode }) {
  const geometry = shapeNode.getGeometry();
  const isFlat = Math.min(...shapeNode.getBBoxSize()) === 0;
  if (isFlat) return 1;
  if (CONVEX.has(geometry.getTypeName())) return geometry.isSolid() ? 1 : 2;
  return Infinity;
}

/** How many layers can be told apart. They are few where the glass is nearly opaque, as on a circuit board. */
function mostLayersSeen(shapes) {
  const hasOwnAlpha = (context) => hasAlphaTexture(context) || context.shapeNode.getGeometry().isTransparent();
  if (shapes.some(hasOwnAlpha)) return Infinity;
  const clearest = shapes.reduce((highest, context) => Math.max(highest, transparencyOf(context)), FAINTEST);
  return Math.ceil(Math.log(FAINTEST) / Math.log(clearest)) + 1;
}

function layerCountFor(shapes, target) {
  const triangles = sum(shapes.map(({ shapeNode }) => shapeNode.getGeometry().vertexCount / 3));
  const bounds = [
    sum(shapes.map(mostLayersOf)),
    mostLayersSeen(shapes),
    MOST_LAYERS,
    SHAPES_IN_ALL_LAYERS / shapes.length,
    TRIANGLES_IN_ALL_LAYERS / triangles,
    PIXELS_IN_ALL_LAYERS / (target.getWidth() * target.getHeight()),
  ];
  return Math.floor(Math.min(...bounds));
}

function drawInOrder(gl, shapes) {
  for (const context of shapes) context.shapeNode.display(gl, context);
}

/** Shapes that are sorted before or after all the glass are drawn once, so that a window does not make a forest slow. */
function drawTransparent(gl, target, sorted) {
  const first = sorted.findIndex(isGlass);
  const end = sorted.findLastIndex(isGlass) + 1;
  const layered = sorted.slice(first, end);
  const layerCount = layerCountFor(layered, target);
  if (layerCount < 2) {
    drawInOrder(gl, sorted);
    return;
  }
  drawInOrder(gl, sorted.slice(0, first));
  drawInLayers(gl, target, layerCount, () => drawInOrder(gl, layered));
  drawInOrder(gl, sorted.slice(end));
}

override(X3D.X3DLayerNode.prototype, "drawShapes", function (drawShapes, renderPass, gl, target, ...rest) {
  // X_ITE draws the background and the opaque shapes. It keeps unused entries at the end of its list.
  const sorted = this.transparentShapes.slice(0, this.numTransparentShapes);
  this.numTransparentShapes = 0;
  drawShapes(renderPass, gl, target, ...rest);
  this.numTransparentShapes = sorted.length;

  const visible = sorted.filter(isVisible);
  if (!visible.length) return;
  gl.enable(gl.BLEND);
  drawOpaqueTexels(gl, visible);
  gl.depthMask(false);
  drawTransparent(gl, target, visible);
  gl.depthMask(true);
  gl.disable(gl.BLEND);
});
