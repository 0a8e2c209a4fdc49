// As in `render`, an LOD shows its finest level if it has no `range`, or if the model is framed, from a distance that
// its author never chose. Without a range, X_ITE takes the coarser of two levels on a quick machine.

import { start } from "../navigation/state.js";
import { X3D } from "../x3d.js";
import { override } from "./override.js";

/** An empty first level only hides a thing from nearby. */
function hasGeometry(level, visited = new Set()) {
  const node = X3D.X3DCast(X3D.X3DConstants.X3DBoundedObject, level);
  if (visited.has(node)) return false;
  visited.add(node);
  if (node instanceof X3D.X3DShapeNode) return Boolean(node.getGeometry());
  if (node instanceof X3D.X3DGroupingNode) return [...node._children].some((child) => hasGeometry(child, visited));
  return Boolean(node);
}

override(X3D.LOD.prototype, "getLevel", function (levelByDistance, modelViewMatrix) {
  const isSeenFramed = start.framed && this.getBrowser().getCurrentViewer() === "EXAMINE";
  if (this._range.length && !isSeenFramed) return levelByDistance(modelViewMatrix);
  return Math.max([...this._children].findIndex((level) => hasGeometry(level)), 0);
});
