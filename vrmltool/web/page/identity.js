// The visitor's name and avatar. They last while the tab is open, so that they are asked for once in a site.

import { byId, element } from "./dom.js";
import { SITE } from "./site.js";

/** @typedef {{name: string, avatar: string}} Identity */

const STORAGE_KEY = `vrmltool ${SITE}`;

/** @returns {Identity | null} */
export function storedIdentity() {
  try {
    return JSON.parse(sessionStorage.getItem(STORAGE_KEY));
  } catch {
    return null; // The visitor has turned storage off.
  }
}

/** @param {Identity} identity */
export function storeIdentity(identity) {
  try {
    sessionStorage.setItem(STORAGE_KEY, JSON.stringify(identity));
  } catch {
    // The visitor has turned storage off, and will be asked again.
  }
}

/** The identity that the page's URL states, or else the stored one. */
export function knownIdentity() {
  const query = new URLSearchParams(location.search);
  if (!query.get("name")) return storedIdentity();
  return { name: query.get("name"), avatar: query.get("avatar") ?? "" };
}

/**
 * @param {Record<string, {title: string, still: string}>} avatars
 * @param {Identity | null} [previous]
 * @returns {Promise<Identity>}
 */
export async function askIdentity(avatars, previous) {
  function choice(address, title, picture) {
    const checked = address === (previous?.avatar ?? "");
    return element(
      "label",
      {},
      element("input", { type: "radio", name: "avatar", value: address, checked }),
      element("img", { src: new URL(picture, SITE).href, alt: "", loading: "lazy" }),
      element("span", {}, title),
    );
  }

  const choices = Object.entries(avatars).map(([address, { title, still }]) => choice(address, title, still));
  byId("avatars").replaceChildren(choice("", "Plain figure", "vrmltool/figure.svg"), ...choices);
  const dialog = byId("join");
  const form = dialog.querySelector("form");
  const nickname = /** @type {HTMLInputElement} */ (form.elements.namedItem("nickname"));
  nickname.value = previous?.name ?? "";
  dialog.showModal();
  await new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
  const avatar = new FormData(form).get("avatar") ?? "";
  return { name: nickname.value.trim() || "visitor", avatar: String(avatar) };
}
