// Where the site is, and how its files and its server are reached.

import { download } from "./downloads.js";

export const SITE = new URL("../", import.meta.url);

/** @param {string} name */
export function fetchFile(name) {
  return download(new URL(name, SITE), name);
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
