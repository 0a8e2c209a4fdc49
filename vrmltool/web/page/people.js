// Who is in the room, and the chat.

import { byId, element } from "./dom.js";

const MOST_LINES = 200;

const namesByNumber = new Map();
const mutedNames = new Set(); // A name, unlike a number, outlasts a dropped connection.
let myNumber;

function addLine(className, ...parts) {
  const log = byId("log");
  const isAtEnd = log.scrollHeight - log.scrollTop - log.clientHeight < 20;
  log.append(element("p", { className }, ...parts));
  if (log.children.length > MOST_LINES) log.firstChild.remove();
  if (isAtEnd) log.scrollTop = log.scrollHeight;
}

function muteButton(name) {
  const button = element("button", { ariaLabel: `Mute ${name}`, ariaPressed: String(mutedNames.has(name)) }, "Mute");
  button.addEventListener("click", () => {
    if (mutedNames.has(name)) mutedNames.delete(name);
    else mutedNames.add(name);
    button.ariaPressed = String(mutedNames.has(name));
  });
  return button;
}

function listVisitors() {
  const items = [...namesByNumber].map(([number, name]) => {
    const beside = number === myNumber ? element("span", { className: "small" }, "you") : muteButton(name);
    return element("li", {}, element("bdi", {}, name), beside);
  });
  byId("people").querySelector("ul").replaceChildren(...items);
  byId("people-button").textContent = `${namesByNumber.size} here`;
}

function announce(visitor, name, news) {
  if (visitor !== myNumber && !mutedNames.has(name)) addLine("small", element("bdi", {}, name), news);
}

/** Whether a message is a line of a muted visitor, which neither the page nor the world is to show. */
export function isMuted({ type, visitor }) {
  return type === "say" && mutedNames.has(namesByNumber.get(visitor));
}

export function showMessage(message) {
  const { type, visitor } = message;
  const name = namesByNumber.get(visitor);
  if (type === "say") {
    addLine("", element("bdi", { className: "name" }, name), " ", element("bdi", {}, message.text));
  } else if (type === "welcome" || type === "alone") {
    myNumber = visitor;
    namesByNumber.clear();
    for (const other of message.present ?? []) namesByNumber.set(other.visitor, other.name);
    if (myNumber) namesByNumber.set(myNumber, message.name);
    listVisitors();
  } else if (type === "join") {
    namesByNumber.set(visitor, message.name);
    announce(visitor, message.name, " has come.");
    listVisitors();
  } else if (type === "leave") {
    namesByNumber.delete(visitor);
    announce(visitor, message.name ?? name, " has left.");
    listVisitors();
  }
}
