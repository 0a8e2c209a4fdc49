// Where the site is, and how its files and its server are reached.

import { download } from "./downloads.js";

export const SITE = new URL("../../", import.meta.url);
// This is the one file that a page loads under a name with no stamp, because `vrml serve` answers for it.
const ROOMS = "vrmltool/rooms.json";

/** @param {string} name */
export function fetchFile(name) {
  return download(new URL(name, SITE), name, name === ROOMS ? "no-cache" : "default");
}

/**
 * Fetch a file that lies beside the page's modules.
 * @param {string} name
 */
export function fetchCode(name) {
  return download(new URL(name, import.meta.url), name);
}

/**
 * @param {"live" | "room"} service
 * @param {string} page
 */
export function openSocket(service, page) {
  const url = new URL(`vrmltool/${service}`, SITE.href.replace(/^http/, "ws"));
  url.searchParams.set("page", page);
  return new WebSocket(url);
}
