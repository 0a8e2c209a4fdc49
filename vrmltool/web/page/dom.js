// Text from a world or a visitor reaches the page only through these functions, and so stays text.

/**
 * @template {string} Id
 * @param {Id} id
 */
export function byId(id) {
  return /** @type {ElementById<Id>} */ (document.getElementById(id));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 */
export function element(tag, properties, ...children) {
  const created = document.createElement(tag);
  Object.assign(created, properties);
  created.append(...children);
  return created;
}

/** Whatever the frame has sent, as a string of bounded length. */
export const text = (value, longest = 200) => (typeof value === "string" ? value.slice(0, longest) : "");

/** Open or close a panel. Only one is open at a time. */
export function showPanel(id, open) {
  for (const button of document.querySelectorAll("button[aria-controls]")) {
    const panel = byId(button.getAttribute("aria-controls"));
    if (panel.id === id) panel.hidden = !open;
    else if (open) panel.hidden = true;
    button.setAttribute("aria-expanded", String(!panel.hidden));
  }
}
