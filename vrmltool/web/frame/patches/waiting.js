// How long a scene waits for its files. X_ITE waits without end for one that never finishes loading, and does not wait
// for those of an EXTERNPROTO's instances, which it counts as the library's.

import { browser } from "../browser.js";
import { reportFailure } from "../failures.js";
import { isAnyFileOnItsWay } from "../files.js";
import { X3D } from "../x3d.js";
import { override } from "./override.js";

const SECONDS_TO_DECODE = 10; // A file that has arrived gets this long to become an image, a sound or a movie.
const LONGEST_WAIT_SECONDS = 60; // After this a scene is shown as it is, and its files follow as they arrive.
const ALL_SCENES = "all"; // Any scene may need a library or the script engine, so all wait for those.

/** @type {Map<any, unknown[]>} For each node that is loading, the scenes that wait for it. */
const loadingNodes = new Map();
/** @type {Map<unknown, number>} For each scene that has such nodes, their number. */
const counts = new Map();
/** @type {Map<unknown, () => void>} For each scene that waits, the function that ends its wait. */
const waitingScenes = new Map();
const libraries = new WeakSet();
let isCheckDue = false;
let decodingTimer;

/** Whether a scene has been read only for its PROTOs. */
export const isLibrary = (scene) => libraries.has(scene);

/** The scenes and the bodies of instances that a node lies in, from the inside out. */
function contextsAround(node) {
  const contexts = [];
  let context = node.getExecutionContext();
  while (context && !contexts.includes(context)) {
    contexts.push(context);
    context = (context.getOuterNode() ?? context).getExecutionContext();
  }
  return contexts;
}

/** Besides nodes, X_ITE lists EXTERNPROTOs, the loaders of a Script's files, and the script engine while it starts. */
function waitersFor(object) {
  const node = object instanceof X3D.FileLoader ? object.node : object;
  const isShared = node instanceof X3D.X3DExternProtoDeclaration || !node.getExecutionContext;
  return isShared ? [ALL_SCENES] : contextsAround(node);
}

function addLoadingNode(node) {
  if (loadingNodes.has(node)) return;
  const waiters = waitersFor(node);
  loadingNodes.set(node, waiters);
  for (const waiter of waiters) counts.set(waiter, (counts.get(waiter) ?? 0) + 1);
  checkSoon();
}

function removeLoadingNode(node) {
  for (const waiter of loadingNodes.get(node) ?? []) {
    const count = counts.get(waiter) - 1;
    if (count) counts.set(waiter, count);
    else counts.delete(waiter);
  }
  if (loadingNodes.delete(node)) checkSoon();
}

/** A browser may never report on a file, as on a damaged GIF, or on a movie that it will not load without a tap. */
function giveUpDecoding() {
  if (isAnyFileOnItsWay()) {
    restartDecodingTimer();
    return;
  }
  for (const node of loadingNodes.keys()) {
    if (node instanceof X3D.Inline) continue;
    const isMedium = node instanceof X3D.X3DNode && node._url;
    if (isMedium && waitingScenes.size) {
      const why = `this browser had not decoded it after ${SECONDS_TO_DECODE} seconds`;
      reportFailure(node._url, node.getExecutionContext().getBaseURL(), why);
    }
    removeLoadingNode(node);
  }
}

function restartDecodingTimer() {
  clearTimeout(decodingTimer);
  decodingTimer = setTimeout(giveUpDecoding, SECONDS_TO_DECODE * 1000);
}

/** The check comes after a frame, whose events put the loaded nodes in place and may start further loads. */
async function checkSoon() {
  if (isCheckDue || !waitingScenes.size) return;
  isCheckDue = true;
  await browser.nextFrame();
  isCheckDue = false;
  restartDecodingTimer();
  if (counts.has(ALL_SCENES)) return;
  for (const [scene, endWait] of waitingScenes) {
    if (!counts.has(scene)) endWait();
  }
}

async function waitForFiles(scene) {
  let timer;
  await new Promise((resolve) => {
    timer = setTimeout(resolve, LONGEST_WAIT_SECONDS * 1000);
    waitingScenes.set(scene, () => resolve(undefined));
    checkSoon();
  });
  clearTimeout(timer);
  waitingScenes.delete(scene);
}

// Each scene passes its loading nodes up to the browser, which also lists itself.
override(browser, "addLoadingObject", (add, object) => {
  add(object);
  if (object !== browser) addLoadingNode(object);
});

override(browser, "removeLoadingObject", (remove, object) => {
  remove(object);
  removeLoadingNode(object);
});

// X_ITE returns the scene at once, and parses into it later.
override(X3D.FileLoader.prototype, "createX3DFromString", function (create, ...values) {
  const scene = create(...values);
  if (scene && this.node instanceof X3D.X3DExternProtoDeclaration) libraries.add(scene);
  return scene;
});

// A library is handed over as soon as it has been parsed. Two that use each other would wait for each other.
override(X3D.FileLoader.prototype, "setScene", async function (_, scene, resolve, reject) {
  if (!isLibrary(scene)) await waitForFiles(scene);
  try {
    scene.cache = this.cacheScene;
    this.resolve?.(scene);
    resolve(scene);
  } catch (error) {
    reject(error);
  }
});

// All who want a library wait for the first loader that asked for it, which X_ITE lets go on to its next URL in silence.
override(X3D.FileLoader.prototype, "loadDocumentError", function (tryNextUrl, error) {
  this.resolve?.(null);
  this.resolve = null;
  tryNextUrl(error);
});

// A PROTO that contains itself by way of EXTERNPROTOs stays empty, where X_ITE would go on copying it.
override(X3D.X3DPrototypeInstance.prototype, "realize", function (realize) {
  const proto = this.getProtoNode().getProtoDeclaration();
  let outer = this.getExecutionContext().getOuterNode();
  while (outer instanceof X3D.X3DPrototypeInstance) {
    if (outer.getProtoNode().getProtoDeclaration() === proto) return;
    outer = outer.getExecutionContext().getOuterNode();
  }
  realize();
});

// X_ITE stops at a malformed URL of an image, and then neither tries the next nor gives up.
override(X3D.ImageTexture.prototype, "loadNext", function (loadNext) {
  const base = this.getExecutionContext().getBaseURL();
  while (this.urlStack.length && !URL.canParse(this.urlStack[0], base)) this.urlStack.shift();
  loadNext();
});
