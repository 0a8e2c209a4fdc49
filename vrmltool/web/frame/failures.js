// Tells the page of the files that cannot be used, and of what a file lost when it was published.

import { fileAddress } from "./addresses.js";
import { post } from "./channel.js";
import { localUrl, MISSING } from "./files.js";
import { isCutOff } from "./images/damage.js";

// web/losses.py writes this comment, which is never longer than the tail.
const LOSSES = /\n# vrmltool losses 1: (\[.*\])\n$/;
const TAIL_BYTES = 100_000;
const NAMES_NO_FILE = /^\s*(urn:|#|$)/i; // A URN names what a browser has built in.

/**
 * Tell the page of the losses that a file's last line lists. Returns whether there are any.
 * @param {string} address
 * @param {string | ArrayBuffer} contents
 */
export function reportLosses(address, contents) {
  const tail = contents.slice(-TAIL_BYTES);
  const comment = LOSSES.exec(typeof tail === "string" ? tail : new TextDecoder().decode(tail));
  if (!comment) return false;
  try {
    for (const { line, message } of JSON.parse(comment[1])) post("loss", { file: address, line, message });
    return true;
  } catch {
    return false; // The world has a comment of its own that only looks like ours.
  }
}

/**
 * Tell the page that no URL of a list has worked. `why` is the cause for a file that has arrived.
 * @param {Iterable<string>} list
 * @param {string} base
 * @param {string} why
 */
export async function reportFailure(list, base, why) {
  const urls = [...list].filter((url) => !NAMES_NO_FILE.test(url));
  if (!urls.length) return;
  for (const url of urls) {
    if (/^\s*data:/i.test(url)) {
      post("file-error", { file: "A data: URL", message: why });
      return;
    }
    const absolute = URL.canParse(url, base) && new URL(url, base).href;
    const address = absolute && fileAddress(absolute);
    if (address) {
      await reportSiteFile(address, await localUrl(absolute), why);
      return;
    }
  }
  post("file-absent", { url: urls[0] });
}

/**
 * Tell the page if an image that is shown is only a part of itself.
 * @param {URL} url
 * @param {Uint8Array} bytes
 * @param {import("./images/headers.js").Header | null} header
 */
export function reportIfCutOff(url, bytes, header) {
  const address = fileAddress(url);
  if (address && isCutOff(bytes, header?.format)) post("file-error", { file: address, message: "the image is cut off" });
}

async function reportSiteFile(address, blobUrl, why) {
  if (blobUrl === MISSING) return; // The page knows why its download failed.
  // A file that could not be converted has nothing but the comment that says why.
  const contents = await fetch(blobUrl).then((response) => response.arrayBuffer(), () => "");
  const isOnlyComment = typeof contents !== "string" && new Uint8Array(contents)[0] === "\n".charCodeAt(0);
  if (!(isOnlyComment && reportLosses(address, contents))) post("file-error", { file: address, message: why });
}
