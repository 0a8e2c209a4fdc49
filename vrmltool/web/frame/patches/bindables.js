// X_ITE binds only the nodes that it meets while it draws. Worlds also bind one that stands in no drawn place, such as
// after the first node of a PROTO's body. As in a trace, that node is then bound in the world's own coordinates.

import { X3D } from "../x3d.js";
import { override } from "./override.js";

const askedToBind = new Set();

override(X3D.X3DBindableNode.prototype, "set_bind__", function (noteEvent) {
  noteEvent();
  askedToBind.add(this);
});

override(X3D.BindableList.prototype, "update", function (update, layer, stack) {
  const [defaultNode] = this.collectedNodes;
  for (const node of askedToBind) {
    if (node.getTypeName() !== defaultNode.getTypeName()) continue;
    const isWanted = node.getModificationCount() > this.modificationCount || stack.get().includes(node);
    const isMet = this.collectedNodes.includes(node);
    if (isMet || !isWanted || !node.getLive().getValue()) askedToBind.delete(node);
    else this.push(node);
  }
  update(layer, stack);
});
