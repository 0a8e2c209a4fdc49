// Where the site is, and how its files and its server are reached.

import { download } from "./downloads.js";

export const SITE = new URL("../../", import.meta.url);
// This is the one file that a page loads under a name with no stamp, because `vrml serve` answers for it.
export const ROOMS = "vrmltool/rooms.json";
const CONVERTED = "vrmltool/converted/";
const FAILED_CONVERSION = "\n# vrmltool losses "; // web/losses.py writes this.

/** The note of a failed conversion has the name that a later success gets, so no cache is trusted with it. */
async function fetchConverted(name) {
  const url = new URL(name, SITE);
  const response = await download(url, name);
  const blob = await response.blob();
  const start = await blob.slice(0, FAILED_CONVERSION.length).text();
  if (start !== FAILED_CONVERSION) return new Response(blob);
  url.search = String(Date.now());
  return download(url, name, "no-store");
}

/** @param {string} name */
export function fetchFile(name) {
  if (name.startsWith(CONVERTED)) return fetchConverted(name);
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
