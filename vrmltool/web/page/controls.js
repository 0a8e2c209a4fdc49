// What the page shows of the frame's state: the lists of viewpoints and modes, the hint and the progress.

import { byId, element, text } from "./dom.js";

const MOST_VIEWPOINTS = 1000;
const SECONDS_OF_DESCRIPTION = 4;
const MODES = new Map([
  [
    "WALK",
    {
      label: "Walk",
      byTouch: "Drag to walk. Two fingers look around.",
      byMouse: "Drag or use the arrow keys to walk. Ctrl-drag looks around.",
    },
  ],
  [
    "FLY",
    {
      label: "Fly",
      byTouch: "Drag to fly. Two fingers look around.",
      byMouse: "Drag or use the arrow keys to fly. Ctrl-drag looks around.",
    },
  ],
  [
    "EXAMINE",
    {
      label: "Examine",
      byTouch: "Drag to turn it. Pinch to come closer.",
      byMouse: "Drag or use the arrow keys to turn it. Scroll, or press + and -, to come closer.",
    },
  ],
  ["NONE", { label: "Stand still", byTouch: "This world moves you itself.", byMouse: "This world moves you itself." }],
]);
const INPUT = matchMedia("(pointer: coarse)").matches ? "byTouch" : "byMouse";

let howToMove = "";
let descriptionTimer;

function showHint(hint) {
  byId("hint").textContent = hint;
}

export function showViewpoints({ list, bound }) {
  const entries = Array.isArray(list) ? list.slice(0, MOST_VIEWPOINTS).map(Object) : [];
  const options = entries.map(({ name, label }) => element("option", { value: text(name) }, text(label)));
  const heading = element("option", { disabled: true, hidden: true }, "Viewpoints");
  const select = byId("viewpoints");
  select.replaceChildren(heading, ...options);
  select.hidden = !options.length;
  select.selectedIndex = options[bound] ? bound + 1 : 0;
}

export function showModes({ allowed, mode }) {
  const options = [];
  for (const [value, { label }] of MODES) {
    const canBeChosen = value !== "NONE" && Array.isArray(allowed) && allowed.includes(value);
    if (value === mode || canBeChosen) options.push(element("option", { value }, label));
  }
  const select = byId("modes");
  select.replaceChildren(...options);
  select.value = text(mode);
  select.hidden = options.length < 2;
  howToMove = MODES.get(mode)?.[INPUT] ?? "";
  showHint(howToMove);
}

export function showDescription({ description }) {
  clearTimeout(descriptionTimer);
  showHint(text(description) || howToMove);
  descriptionTimer = setTimeout(() => showHint(howToMove), SECONDS_OF_DESCRIPTION * 1000);
}

export function showProgress({ done, total }) {
  const isPlausible = done >= 0 && done <= total;
  if (!isPlausible) return;
  byId("progress").max = total + 1;
  byId("progress").value = done;
  byId("progress-text").textContent = `Loading: ${Number(done)} of ${Number(total)} files`;
}
