// The search of the index. A world is shown if it has every word that is typed.

import { byId } from "./dom.js";

const search = byId("search");
const count = byId("count");
const list = document.querySelector("ul");

const withoutAccentsOrCase = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

let worlds = [];

function filter() {
  const words = withoutAccentsOrCase(search.value).match(/\S+/g) ?? [];
  let found = 0;
  for (const { item, text } of worlds) {
    item.hidden = !words.every((word) => text.includes(word));
    if (!item.hidden) found += 1;
  }
  const total = worlds.length === 1 ? "1 world" : `${worlds.length} worlds`;
  count.textContent = words.length ? `${found} of ${total}` : total;
}

function hideIfBroken(image) {
  if (image.complete && !image.naturalWidth) image.hidden = true;
  image.addEventListener("error", () => {
    image.hidden = true;
  });
}

function readTiles() {
  worlds = [...list.querySelectorAll("li")].map((item) => {
    return { item, text: withoutAccentsOrCase(item.textContent + item.dataset.words) };
  });
  for (const image of list.querySelectorAll("img")) hideIfBroken(image);
  filter();
}

/** @param {HTMLLIElement[]} items */
function showTiles(items) {
  list.replaceChildren(...items);
  readTiles();
}

search.addEventListener("input", filter);
addEventListener("pageshow", filter); // The Back button brings the words back.
readTiles();

if ("live" in document.body.dataset) {
  const { watch } = await import("./live_index.js");
  watch(showTiles);
}
