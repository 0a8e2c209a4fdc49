// The moments in the loading of a world that X_ITE does not report.

import { browser } from "../browser.js";
import { X3D } from "../x3d.js";
import { override } from "./override.js";
import "./waiting.js";

let onParsed = null;
let onShown = null;

// A world's first events are sent before X_ITE hands it over, so it is connected as soon as it has been parsed.
override(X3D.VRMLParser.prototype, "setupNodes", function (setUpNodes) {
  if (onParsed && !this.isInsideProtoDeclaration()) {
    const listener = onParsed;
    onParsed = null;
    listener(this.getScene());
  }
  setUpNodes();
});

// X_ITE hands a world to its viewer only when no file is loading, and some worlds' Scripts never stop loading.
override(browser, "setExecutionContext", (set, scene) => {
  set(scene);
  browser.set_world__();
  onShown?.();
});

/** Call a function with the next scene that is parsed, before its nodes are set up. */
export function whenNextParsed(listener) {
  onParsed = listener;
}

/** A scene with its files, whose Scripts and timers have not started. `createX3DFromURL` would start them. */
function loadScene(url) {
  return new Promise((resolve, reject) => {
    const loader = new X3D.FileLoader(browser.getWorld());
    loader.createX3DFromURL(new X3D.MFString(url), null, (scene) => {
      if (scene) resolve(scene);
      else reject(new Error("It could not be loaded."));
    });
  });
}

/** X_ITE says why a file failed only on the console, so the console is watched while the file is read. */
export async function readScene(url) {
  const logError = console.error;
  let lastLogged;
  console.error = (...values) => {
    lastLogged = values.map(String).join(" ");
    logError(...values);
  };
  try {
    return await loadScene(url);
  } catch (error) {
    const lines = (lastLogged ?? error.message).split("\n");
    const reason = lines.findLast((line) => /\w/.test(line));
    throw new Error(`The player cannot read the file. ${reason}`, { cause: error });
  } finally {
    console.error = logError;
  }
}

/** Resolves as soon as the scene is shown, while its files may still be loading. */
export function showScene(scene) {
  browser.replaceWorld(scene).catch(() => {});
  return new Promise((resolve) => {
    onShown = resolve;
  });
}
