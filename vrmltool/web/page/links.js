// The links of a world: to one of its viewpoints, to another page of the site, or out of the site.

import { text } from "./dom.js";
import { notify } from "./notice.js";
import { SITE } from "./site.js";
import { openWindow, replaceSoon, windowOf } from "./targets.js";
import { goToViewpoint, isVisitorsDoing, viewpointIn } from "./viewpoints.js";
import { isEmbedded, windowsUpward } from "./windows.js";

const OUTSIDE_PROTOCOL = /^(https?|ftp|mailto):$/;

/**
 * @typedef {object} Link What the frame says of a link.
 * @property {string} [address] The file of the site that it leads to, if there is one.
 * @property {string} [fragment]
 * @property {string} [url] This stands in the place of an address.
 * @property {string} [target]
 * @property {boolean} [isAnchor] Otherwise a Script has called loadURL.
 * @property {boolean} [wantsWindow] Whether it was a call of `window.open`.
 */

/** @param {Link} link */
function openPage(page, leadsToWorld, link) {
  const url = new URL(page, SITE);
  if (leadsToWorld) url.search = location.search;
  url.hash = text(link.fragment);
  const target = text(link.target);
  const view = windowOf(target, leadsToWorld);

  // 1. Only a click, or leaving the whole page, adds to the history.
  if (view) {
    const leavesPage = view === windowsUpward().at(-1) && (!isEmbedded || isVisitorsDoing());
    if (leavesPage || (link.isAnchor && isVisitorsDoing())) view.location.href = url.href;
    else replaceSoon(view, url.href);
    return;
  }

  // 2. There is no such frame. A game may fill frames all the while that it is played, so a Script's page is only offered.
  const wantsWindow = link.wantsWindow || target.toLowerCase() === "_blank";
  if (leadsToWorld && !wantsWindow && isVisitorsDoing()) {
    location.assign(url);
    return;
  }
  const isOpened = (wantsWindow || link.isAnchor) && openWindow(url.href, target);
  if (!isOpened) notify(`The world has another page to show:\n${page}`, url.href);
}

/**
 * A link to the world's own file goes to a viewpoint, unless it aims at another frame.
 * @param {Link} link
 */
function staysInWorld({ fragment, target }) {
  const view = windowOf(text(target), true);
  return Boolean(fragment) || !view || windowsUpward().includes(view);
}

/** The player may spell a URL otherwise than the world's text does. */
function isLeftOut(url, setup) {
  const plain = (spelling) => unescape(spelling).trim().split("#")[0].replaceAll("\\", "/").toLowerCase();
  return setup.leftOut.some((known) => plain(known) === plain(url));
}

/**
 * @param {Set<string>} worldPages The names of the site's pages that play a world.
 * @param {Link} link
 */
export function followLink(player, setup, worldPages, link) {
  const page = new Map(Object.entries({ ...setup.site.links, ...setup.links })).get(link.address);
  const boundedUrl = text(link.url, 2000);
  const outside = URL.canParse(boundedUrl) ? new URL(boundedUrl) : null;
  if (link.address === setup.world && staysInWorld(link)) {
    goToViewpoint(player, viewpointIn(text(link.fragment)));
  } else if (page) {
    openPage(page, worldPages.has(page), link);
  } else if (isLeftOut(boundedUrl, setup)) {
    notify(`This link leads to a world that has been left out of this site:\n${text(link.url)}`);
  } else if (outside && OUTSIDE_PROTOCOL.test(outside.protocol)) {
    const place = outside.host ? `leads to another site, ${outside.host}, which may be gone` : "is a mail address";
    notify(`This link ${place}:\n${text(outside.href, 300)}`, outside.href);
  } else if (isVisitorsDoing()) {
    const needsScript = outside?.protocol.endsWith("script:");
    const why = needsScript ? "needed the old page's script" : "leads to something that this site does not have";
    notify(`This link ${why}:\n${text(link.url)}`);
  }
}
