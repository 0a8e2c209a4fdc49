import { activeLayer } from "../browser.js";
import { X3D } from "../x3d.js";
import { override } from "./override.js";

let ignoresLights = false;

for (const method of ["push", "pop"]) {
  override(X3D.X3DLightNode.prototype, method, (original, ...values) => {
    if (!ignoresLights) original(...values);
  });
}

/**
 * Let the root of the world that is shown draw further nodes, in its own lights and without theirs. X_ITE draws only
 * what is in the scene, where the world's Scripts and sensors would find them.
 * @param {() => any[]} currentNodes
 */
export function drawBesideWorld(currentNodes) {
  const root = activeLayer().getGroups();
  const traverse = root.traverse;
  root.traverse = (type, renderer) => {
    traverse.call(root, type, renderer);
    if (type !== X3D.TraverseType.DISPLAY) return;
    const world = activeLayer().getGroup();
    const rootLights = [...world.displayNodes].filter((node) => node instanceof X3D.DirectionalLight);
    for (const light of rootLights) light.push(renderer, world);
    ignoresLights = true;
    try {
      for (const node of currentNodes()) node.getValue().traverse(type, renderer);
    } finally {
      ignoresLights = false;
    }
    for (const light of rootLights) light.pop(renderer);
  };
}
