// The search of the index. A world is shown if it has every word that is typed.

import { byId } from "./dom.js";

const search = byId("search");
const count = byId("count");
const total = count.textContent;

const withoutAccentsOrCase = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

const worlds = [...document.querySelectorAll("li")].map((item) => {
  return { item, text: withoutAccentsOrCase(item.textContent + item.dataset.words) };
});

function filter() {
  const words = withoutAccentsOrCase(search.value).match(/\S+/g) ?? [];
  let found = 0;
  for (const { item, text } of worlds) {
    item.hidden = !words.every((word) => text.includes(word));
    if (!item.hidden) found += 1;
  }
  count.textContent = words.length ? `${found} of ${total}` : total;
}

search.addEventListener("input", filter);
addEventListener("pageshow", filter); // The Back button brings the words back.

for (const image of document.images) {
  if (image.complete && !image.naturalWidth) image.hidden = true;
  image.addEventListener("error", () => {
    image.hidden = true;
  });
}
