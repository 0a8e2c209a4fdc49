// Anchors and loadURL. The frame cannot leave the page, so it tells the page where they lead.

import { linkAddress, SITE, worldAddress } from "./addresses.js";
import { post } from "./channel.js";
import { linkOfScript } from "./script_links.js";

const TARGET = /^[\s"']*target\s*=(.*)/is;
const SCRIPT_URL = /^\w+script\s*:/i;

/** The frame that the parameters name, as in `target=notes` or `TARGET = 'notes'`, or else "". */
function targetIn(parameters) {
  const [, value = ""] = [...parameters].map((parameter) => TARGET.exec(parameter)).find(Boolean) ?? [];
  return value.replace(/["']/g, "").trim();
}

/** What a URL asks for. A `javascript:` URL ran in the frame that the target names, unless it chose one itself. */
function linkOf(url, target) {
  const link = SCRIPT_URL.test(url) && linkOfScript(url);
  if (!link) return { url, target };
  return { ...link, target: link.target || target || "_self" };
}

/**
 * @param {Iterable<string>} urls
 * @param {Iterable<string>} parameters These may name another frame of the page that the world stands in.
 * @param {string} base
 * @param {boolean} isAnchor
 */
export function followLink(urls, parameters, base, isAnchor = false) {
  const target = targetIn(parameters);
  const links = [...urls].map((url) => linkOf(url.trim(), target));
  const candidates = links.filter(({ url }) => url && URL.canParse(url, base));
  for (const { url, ...manner } of candidates) {
    const absolute = new URL(url, base);
    const address = url.startsWith("#") ? worldAddress : linkAddress(absolute);
    if (address) {
      post("link", { address, fragment: absolute.hash, isAnchor, ...manner });
      return;
    }
  }
  if (!candidates.length) return;
  const outside = candidates.filter(({ url }) => new URL(url, base).origin !== SITE);
  const elsewhere = outside.find(({ url }) => !SCRIPT_URL.test(url));
  post("link", { url: (elsewhere ?? outside[0] ?? candidates[0]).url });
}
