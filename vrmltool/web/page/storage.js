// What a tab remembers of a site. It lasts across reloads and links, until the tab is closed.

import { SITE } from "./site.js";

const keyOf = (subject) => `vrmltool ${subject} ${SITE}`;

/**
 * The value that was stored for a subject, or null.
 * @param {string} subject
 */
export function recall(subject) {
  try {
    return JSON.parse(sessionStorage.getItem(keyOf(subject)));
  } catch {
    return null; // The visitor has turned storage off.
  }
}

/** @param {string} subject */
export function remember(subject, value) {
  try {
    sessionStorage.setItem(keyOf(subject), JSON.stringify(value));
  } catch {
    // The visitor has turned storage off, so the value lasts only as long as the page.
  }
}
