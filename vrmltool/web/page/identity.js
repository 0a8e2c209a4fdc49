// The visitor's name and avatar. They last while the tab is open, so that they are asked for once in a site.

import { byId, element } from "./dom.js";
import { SITE } from "./site.js";
import { recall, remember } from "./storage.js";

/** @typedef {{name: string, avatar: string}} Identity */

const FILE_ENDING = /\.(wrl|wrz|vrml)(\.gz)?$/i; // An avatar with no title goes by the name of its file.
const plainFigure = () => ({ title: "Plain figure", still: new URL("figure.svg", import.meta.url).href });

/** @type {Identity} */
export const ANONYMOUS = { name: "visitor", avatar: "" };

/** @param {Identity} identity */
export function storeIdentity(identity) {
  remember("identity", identity);
}

/**
 * The identity that the page's URL states, or else the stored one.
 * @returns {Identity | null}
 */
export function knownIdentity() {
  const query = new URLSearchParams(location.search);
  if (!query.get("name")) return recall("identity");
  return { name: query.get("name"), avatar: query.get("avatar") ?? "" };
}

function choice(address, { title, still }, checked) {
  const picture = element("img", { src: new URL(still, SITE).href, alt: "", loading: "lazy" });
  // A site that was published without OpenGL has no stills.
  picture.addEventListener("error", () => (picture.src = new URL("icon.svg", import.meta.url).href), { once: true });
  const input = element("input", { type: "radio", name: "avatar", value: address, checked });
  return element("label", { title }, input, picture, element("span", {}, title.replace(FILE_ENDING, "")));
}

function showChoices(avatars, current) {
  const chosen = Object.hasOwn(avatars, current) ? current : "";
  const entries = [["", plainFigure()], ...Object.entries(avatars)];
  const choices = entries.map(([address, avatar]) => choice(address, avatar, address === chosen));
  byId("avatars").replaceChildren(...choices);
}

/**
 * The result is null if the visitor has closed the dialog by Escape or by its Cancel button.
 * @param {Record<string, {title: string, still: string}>} avatars
 * @param {Identity} [previous]
 * @returns {Promise<Identity | null>}
 */
export async function askIdentity(avatars, previous) {
  // 1. Fill in the dialog, which serves both for joining and for changing.
  const dialog = byId("join");
  const form = dialog.querySelector("form");
  const nickname = /** @type {HTMLInputElement} */ (form.elements.namedItem("nickname"));
  nickname.value = previous?.name ?? "";
  showChoices(avatars, previous?.avatar ?? "");
  byId("join-title").textContent = previous ? "Change your name or avatar" : "Join the others";
  byId("join-accept").textContent = previous ? "Change" : "Enter";
  byId("join-cancel").hidden = !previous;
  byId("join-cancel").onclick = () => dialog.close();

  // 2. Wait for the answer. Only the button that submits the form leaves a value.
  dialog.returnValue = "";
  dialog.showModal();
  nickname.select();
  dialog.querySelector(":checked").parentElement.scrollIntoView({ block: "nearest" });
  await new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
  if (!dialog.returnValue) return null;
  return { name: nickname.value.trim() || ANONYMOUS.name, avatar: String(new FormData(form).get("avatar")) };
}
