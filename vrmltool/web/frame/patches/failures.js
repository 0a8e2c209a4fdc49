// X_ITE tells only the console of a file that it cannot use.

import { fileAddress } from "../addresses.js";
import { reportFailure, reportLosses } from "../failures.js";
import { X3D } from "../x3d.js";
import { override } from "./override.js";

const NOT_FOUND = "404";
const MEDIA = { ImageTexture: "image", MovieTexture: "movie", AudioClip: "sound" };

/** @type {WeakMap<object, string>} For each loader, why it could not use the first file that it got. */
const causes = new WeakMap();

for (const [type, medium] of Object.entries(MEDIA)) {
  override(X3D[type].prototype, "setLoadState", function (setLoadState, state, ...rest) {
    setLoadState(state, ...rest);
    if (state !== X3D.X3DConstants.FAILED_STATE) return;
    reportFailure(this._url, this.getExecutionContext().getBaseURL(), `this browser cannot decode the ${medium}`);
  });
}

override(X3D.FileLoader.prototype, "printError", function (print, error) {
  // A parser's error has several lines, of which the last gives the cause.
  const lines = String(error?.message ?? error).split("\n");
  const cause = lines.findLast((line) => /\w/.test(line));
  if (cause && cause !== NOT_FOUND && !causes.has(this)) causes.set(this, cause);
  print(error);
});

// The world, its Inlines, its libraries and the files of createVrmlFromURL are all loaded this way.
override(X3D.FileLoader.prototype, "createX3DFromURL", function (create, urls, parameters, useScene, ...rest) {
  const tried = [...urls];
  const reportingFailure = (scene) => {
    const why = causes.get(this) ?? "it cannot be read";
    if (!scene && !this.controller.signal.aborted) reportFailure(tried, this.getBaseURL(), why);
    return useScene(scene);
  };
  return create(urls, parameters, reportingFailure, ...rest);
});

override(X3D.FileLoader.prototype, "createX3DFromURLAsync", function (parse, useScene, contents) {
  const address = contents !== null && fileAddress(this.URL);
  if (address) reportLosses(address, contents);
  parse(useScene, contents);
});
