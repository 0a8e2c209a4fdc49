// The links of a world: to one of its viewpoints, to another page of the site, or out of the site.

import { text } from "./dom.js";
import { notify } from "./notice.js";
import { SITE } from "./site.js";
import { goToViewpoint, isVisitorsDoing, viewpointIn } from "./viewpoints.js";

const OUTSIDE_PROTOCOL = /^(https?|ftp|mailto):$/;

function openPage(page, fragment, aside) {
  const target = new URL(page, SITE);
  target.search = location.search;
  target.hash = fragment;
  if (aside && !isVisitorsDoing()) notify(`The world has another page to show:\n${page}`, target.href);
  else location.assign(target);
}

/** The player may spell a URL otherwise than the world's text does. */
function isLeftOut(url, setup) {
  const plain = (spelling) => unescape(spelling).trim().split("#")[0].replaceAll("\\", "/").toLowerCase();
  return setup.leftOut.some((known) => plain(known) === plain(url));
}

export function followLink(player, setup, { address, fragment, aside, url }) {
  const page = new Map(Object.entries({ ...setup.site.links, ...setup.links })).get(address);
  const boundedUrl = text(url, 2000);
  const outside = URL.canParse(boundedUrl) ? new URL(boundedUrl) : null;
  if (address === setup.world) {
    goToViewpoint(player, viewpointIn(text(fragment)));
  } else if (page) {
    openPage(page, text(fragment), aside);
  } else if (isLeftOut(boundedUrl, setup)) {
    notify(`This link leads to a world that has been left out of this site:\n${text(url)}`);
  } else if (outside && OUTSIDE_PROTOCOL.test(outside.protocol)) {
    const place = outside.host ? `leads to another site, ${outside.host}, which may be gone` : "is a mail address";
    notify(`This link ${place}:\n${text(outside.href, 300)}`, outside.href);
  } else if (isVisitorsDoing()) {
    notify(`This link leads to something that this site does not have:\n${text(url)}`);
  }
}
