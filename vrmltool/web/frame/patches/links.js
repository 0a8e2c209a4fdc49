// What X_ITE would do or show for itself, and the page does instead.

import { browser } from "../browser.js";
import { post } from "../channel.js";
import { followLink } from "../links.js";
import { X3D } from "../x3d.js";
import { override } from "./override.js";

const COUNT_OF_FILES = /^Loading (\d+ files?|done)$/;

// X_ITE would load an Anchor's world into this frame, but each world has a page of its own.
override(X3D.Anchor.prototype, "requestImmediateLoad", async function () {
  followLink(this._url, this._parameter, this.getExecutionContext().getBaseURL(), true);
});

// The page shows what the pointer is over, and what a Script has to say. It counts the files itself.
override(X3D.X3DBrowser.prototype, "setDescription", (_, value) => {
  const description = String(value?.valueOf() ?? "");
  if (!browser.getBrowserLoading() && !COUNT_OF_FILES.test(description)) post("describe", { description });
});
