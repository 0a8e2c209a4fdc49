// How X_ITE finds the file that a URL names.

import { fileAddress, urlOf } from "../addresses.js";
import { X3D } from "../x3d.js";
import { override } from "./override.js";

const SCRIPT_OR_EMPTY = /^\s*(\w+script:|$)/i;

/** Whether a node lies in the file at an address, or in a file that this file inlines. */
function liesWithin(node, address) {
  let scene = node.getScene();
  while (scene) {
    if (fileAddress(scene.getWorldURL()) === address) return true;
    const outer = scene.getScene();
    if (outer === scene) break;
    scene = outer;
  }
  return false;
}

// A file's own URLs are relative to where it really is, whatever spelling led to it. An empty URL leads nowhere.
override(X3D.FileLoader.prototype, "loadDocumentAsync", async function (load, url) {
  const base = this.getBaseURL();
  const namesFile = !SCRIPT_OR_EMPTY.test(url) && URL.canParse(url, base);
  const absolute = namesFile ? new URL(url, base) : null;
  const address = absolute && fileAddress(absolute);
  if (!address) return load(url);
  // X_ITE would go on loading such a file for ever.
  if (this.node instanceof X3D.Inline && liesWithin(this.node, address)) throw new Error("The file inlines itself.");
  return load(urlOf(address) + absolute.hash);
});
