// An X3D file is published as VRML97, with a comment for what VRML97 cannot say: that textures multiply the material's
// colour, the ROUTEs between the file and its Inlines, and that its Scripts are X3D's. web/x3d_features.py writes it.

import { X3D } from "../x3d.js";
import { override } from "./override.js";

const MARK = "\n# vrmltool x3d 1: ";
const tintingScenes = new WeakSet();
const scenesWithX3dScripts = new WeakSet();

function featuresIn(text) {
  const start = text.lastIndexOf(MARK);
  if (start < 0) return null;
  return JSON.parse(text.slice(start + MARK.length, text.indexOf("\n", start + 1)));
}

/** A name that leads nowhere is a fault of the world, and the rest still works. */
function tolerantly(step) {
  try {
    step();
  } catch (error) {
    console.warn(error.message);
  }
}

function nodeAt(scene, { node, exported }) {
  if (exported === null) return scene.getNamedNode(node);
  const name = `${node}.${exported}`; // No DEF name has a full stop.
  if (!scene.getImportedNodes().has(name)) scene.addImportedNode(scene.getNamedNode(node), exported, name);
  return scene.getLocalNode(name);
}

function addFeatures(scene, { tintsTextures, exports, routes, hasX3dScripts }) {
  if (hasX3dScripts) scenesWithX3dScripts.add(scene);
  if (tintsTextures) tintingScenes.add(scene);
  for (const [exported, name] of exports) {
    tolerantly(() => scene.updateExportedNode(exported, scene.getNamedNode(name)));
  }
  for (const [source, target] of routes) {
    tolerantly(() => scene.addRoute(nodeAt(scene, source), source.event, nodeAt(scene, target), target.event));
  }
}

override(X3D.VRMLParser.prototype, "setupNodes", function (setUpNodes) {
  if (!this.isInsideProtoDeclaration()) {
    tolerantly(() => {
      const features = featuresIn(this.input);
      if (features) addFeatures(this.getScene(), features);
    });
  }
  setUpNodes();
});

/** The scene of the file in which a node is written. For a node in an instance's body, that is the PROTO's file. */
function sceneThatDefines(node) {
  const context = node.getExecutionContext();
  const instance = context.getOuterNode();
  if (!(instance instanceof X3D.X3DPrototypeInstance)) return context.getLocalScene();
  const type = instance.getProtoNode();
  const definition = type.isExternProto ? type.getProtoDeclaration() : type;
  return definition ? sceneThatDefines(definition) : context.getLocalScene();
}

/** Whether an Appearance comes from X3D 4, where a texture multiplies the colour and the alpha of the material. */
export function tintsTexture(appearance) {
  appearance.tintsTexture ??= tintingScenes.has(sceneThatDefines(appearance));
  return appearance.tintsTexture;
}

/** Whether a Script was written for X3D's scripting interface. */
export const isX3dScript = (script) => scenesWithX3dScripts.has(sceneThatDefines(script));
