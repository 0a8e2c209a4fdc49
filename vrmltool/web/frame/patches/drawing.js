import { activeLayer } from "../browser.js";
import { X3D } from "../x3d.js";

/**
 * Let the root of the world that is shown draw further nodes, without their lights. X_ITE draws only what is in the
 * scene, where the world's Scripts and sensors would find them.
 * @param {() => any[]} currentNodes
 */
export function drawBesideWorld(currentNodes) {
  const root = activeLayer().getGroups();
  const traverse = root.traverse;
  root.traverse = (type, renderer) => {
    traverse.call(root, type, renderer);
    if (type !== X3D.TraverseType.DISPLAY) return;
    const lightCount = renderer.getGlobalLights().length;
    for (const node of currentNodes()) node.getValue().traverse(type, renderer);
    renderer.getGlobalLights().length = lightCount;
  };
}
