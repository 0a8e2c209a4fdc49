// A message over the world, which the visitor closes.

import { byId } from "./dom.js";
import { isEmbedded } from "./windows.js";

/** With a `url`, the notice offers a link to it. */
export function notify(message, url = "") {
  const notice = byId("notice");
  notice.querySelector("p").textContent = message;
  const link = notice.querySelector("a");
  link.hidden = !url;
  link.href = url;
  link.target = isEmbedded ? "_blank" : "";
  notice.hidden = false;
}

export function closeNotice() {
  byId("notice").hidden = true;
}
