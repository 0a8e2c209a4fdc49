// Under `vrml view`: the gallery follows the worlds of the folder.

import { byId } from "./dom.js";
import { fetchPage, listen, SERVER_STOPPED } from "./live_socket.js";

const firstVersions = new Map(); // The version that each still had when this page first heard of it.
let lastMessage = null;

/** A browser keeps the pictures of an open page, so one that has changed needs another URL. */
function renewStills(page, versions) {
  for (const image of page.images) {
    const url = image.getAttribute("src");
    if (!firstVersions.has(url)) firstVersions.set(url, versions[url]);
    if (firstVersions.get(url) !== versions[url]) image.setAttribute("src", `${url}?${versions[url]}`);
  }
}

/** @param {(items: HTMLLIElement[]) => void} showTiles */
export function watch(showTiles) {
  listen(async (message) => {
    lastMessage = message;
    const why = message.isStopped ? SERVER_STOPPED : message.trouble;
    byId("stale").textContent = why ?? "";
    byId("stale").hidden = !why;
    if (message.trouble) showTiles([]);
    if (why) return;
    const page = await fetchPage();
    if (!page || message !== lastMessage) return;
    renewStills(page, message.stills);
    showTiles([...page.querySelectorAll("li")]);
  });
}
