// Anchors and loadURL. The frame cannot leave the page, so it tells the page where they lead.

import { linkAddress, SITE, worldAddress } from "./addresses.js";
import { post } from "./channel.js";

const OTHER_FRAME = /^\s*target\s*=\s*(?!_self|_top|_parent)\S/i;

/**
 * @param {Iterable<string>} urls
 * @param {Iterable<string>} parameters These may name another frame of the page that the world once stood in.
 * @param {string} base
 */
export function followLink(urls, parameters, base) {
  const aside = [...parameters].some((parameter) => OTHER_FRAME.test(parameter));
  const trimmed = [...urls].map((url) => url.trim());
  const candidates = trimmed.filter((url) => url && URL.canParse(url, base));
  for (const url of candidates) {
    const target = new URL(url, base);
    const address = url.startsWith("#") ? worldAddress : linkAddress(target);
    if (address) {
      post("link", { address, fragment: target.hash, aside });
      return;
    }
  }
  if (!candidates.length) return;
  const outside = candidates.find((url) => new URL(url, base).origin !== SITE);
  post("link", { url: outside ?? candidates[0] });
}
