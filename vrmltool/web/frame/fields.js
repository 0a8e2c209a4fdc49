// Finding the nodes and fields of a world by name.

/**
 * A node's field under any name that a ROUTE may use, or null if there is no such field of that type.
 * @param {any} node
 * @param {string} name
 * @param {string} [type]
 */
export function fieldOf(node, name, type) {
  try {
    const field = node.getValue().getField(name);
    return !type || field.getTypeName() === type ? field : null;
  } catch {
    return null;
  }
}

/**
 * The node that a name such as `Door`, or `House/Door` within an Inline or a PROTO instance, leads to.
 * @param {any} scene
 * @param {string} path
 */
export function namedNode(scene, path) {
  const byWholeName = scene.namedNodes.get(path);
  if (byWholeName) return byWholeName;
  const [outermost, ...innerNames] = path.split("/");
  let node = scene.namedNodes.get(outermost);
  for (const name of innerNames) {
    const context = node?.getValue().getInternalScene?.() ?? node?.getValue().getBody?.();
    node = context?.namedNodes.get(name);
  }
  return node;
}
