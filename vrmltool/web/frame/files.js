// The frame can reach no server, so it asks the page for each file, and the page answers with a blob.
// None of this confines anything: that is done by the sandbox, the policy and the page's list.

import { fileAddress } from "./addresses.js";
import { onMessage, post } from "./channel.js";

export const PLAYER = "https://player.invalid";
export const MISSING = "blob:null/missing";

/** @type {Map<string, Promise<string | undefined>>} */
const blobUrls = new Map();
const openRequests = new Map(); // The function that takes the answer, by the id of the request.
let lastId = 0;

function requestFile(address, asset) {
  lastId += 1;
  const answer = new Promise((resolve) => openRequests.set(lastId, resolve));
  post("file", { id: lastId, address, asset });
  return answer;
}

onMessage("file", ({ id, blob }) => {
  const resolve = openRequests.get(id);
  resolve(blob && URL.createObjectURL(blob));
  openRequests.delete(id);
});

/**
 * A URL that the frame may load in place of this one. For a file that is not on the list, it is `MISSING`.
 * @param {string} url
 */
export async function localUrl(url) {
  if (/^(blob|data):/.test(url)) return url;
  const asset = url.startsWith(`${PLAYER}/`) && url.slice(PLAYER.length + 1);
  const address = URL.canParse(url) && fileAddress(url);
  const key = asset ? url : address;
  if (key && !blobUrls.has(key)) blobUrls.set(key, requestFile(address, asset));
  const blobUrl = await blobUrls.get(key);
  return blobUrl ?? MISSING;
}

export const isAnyFileOnItsWay = () => openRequests.size > 0;
