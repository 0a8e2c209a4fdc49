// What the page shows of the frame's state: the list of modes, and the progress.

import { byId, element, text } from "./dom.js";
import { updateHint } from "./hint.js";

const MODE_LABELS = new Map([
  ["WALK", "Walk"],
  ["FLY", "Fly"],
  ["EXAMINE", "Examine"],
  ["NONE", "Stand still"],
]);

export function showModes({ allowed, mode, canClick }) {
  const options = [];
  for (const [value, label] of MODE_LABELS) {
    const canBeChosen = value !== "NONE" && Array.isArray(allowed) && allowed.includes(value);
    if (value === mode || canBeChosen) options.push(element("option", { value }, label));
  }
  const select = byId("modes");
  select.replaceChildren(...options);
  select.value = text(mode);
  select.hidden = options.length < 2;
  updateHint({ mode: text(mode), canClick: Boolean(canClick) });
}

export function showProgress({ done, total }) {
  const isPlausible = done >= 0 && done <= total;
  if (!isPlausible) return;
  byId("progress").max = total + 1;
  byId("progress").value = done;
  byId("progress-text").textContent = `Loading: ${Number(done)} of ${Number(total)} files`;
}
