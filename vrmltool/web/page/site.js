// Where the site is, and how its files and its server are reached.

import { download, unpacked } from "./downloads.js";

// The page that `vrml export` writes holds its own files, and is a site of its own.
const HELD = new Map([...document.scripts].filter(({ dataset }) => dataset.file).map((held) => [held.dataset.file, held]));
export const holdsItsFiles = HELD.size > 0;
export const SITE = holdsItsFiles ? new URL(location.href.split(/[?#]/)[0]) : new URL("../../", import.meta.url);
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

async function readHeld(name) {
  if (!HELD.has(name)) throw new Error(`This page does not hold ${name}.`);
  const characters = atob(HELD.get(name).textContent);
  const bytes = new Uint8Array(characters.length);
  for (let index = 0; index < bytes.length; index += 1) bytes[index] = characters.charCodeAt(index);
  const blob = new Blob([bytes]);
  return new Response(name.endsWith(".gz") ? await unpacked(blob, name) : blob);
}

/** @param {string} name */
export function fetchFile(name) {
  if (holdsItsFiles) return readHeld(name);
  if (name.startsWith(CONVERTED)) return fetchConverted(name);
  return download(new URL(name, SITE), name, name === ROOMS ? "no-cache" : "default");
}

/**
 * Fetch a file that lies beside the page's modules.
 * @param {string} name
 */
export function fetchCode(name) {
  if (holdsItsFiles) return readHeld(name);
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
