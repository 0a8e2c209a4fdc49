// The windows and frames around a world's page, when one of the site's own pages shows it.

import { SITE } from "./site.js";

export const isEmbedded = window !== top;

/** @param {Window} view */
function isOfSite(view) {
  try {
    return view.location.href.startsWith(SITE.href);
  } catch {
    return false; // The window has another origin.
  }
}

/**
 * A page of another site may show a world too. For the world, the windows end below that page.
 * @param {Window} view
 */
export function parentOf(view) {
  return isOfSite(view.parent) ? view.parent : view;
}

/** This window, its parent, and so on. */
export function windowsUpward() {
  /** @type {Window[]} */
  const views = [window];
  while (parentOf(views.at(-1)) !== views.at(-1)) views.push(parentOf(views.at(-1)));
  return views;
}

/**
 * The elements of the frames within a window, at any depth.
 * @param {Window} view
 * @returns {HTMLIFrameElement[]}
 */
export function framesWithin(view) {
  if (!isOfSite(view)) return [];
  const elements = /** @type {NodeListOf<HTMLIFrameElement>} */ (view.document.querySelectorAll("frame, iframe"));
  return [...elements].flatMap((frame) => [frame, ...framesWithin(frame.contentWindow)]);
}
