// Who is in the room, and the chat.

import { byId, element } from "./dom.js";
import { followName, isPersonMuted, setMuted } from "./mutes.js";

const MOST_LINES = 200;
const MOST_UNSENT_LINES = 20;

/** @type {Map<number, import("./mutes.js").Person>} */
const peopleByNumber = new Map();
let myNumber;

function addLine(className, ...parts) {
  const log = byId("log");
  const isAtEnd = log.scrollHeight - log.scrollTop - log.clientHeight < 20;
  // The lines that have not been sent stay last.
  const nextLine = className === "unsent" ? null : log.querySelector(".unsent");
  log.insertBefore(element("p", { className }, ...parts), nextLine);
  if (log.children.length > MOST_LINES) log.firstChild.remove();
  if (isAtEnd) log.scrollTop = log.scrollHeight;
}

/** @param {string[]} lines This visitor's lines that the room has not sent back yet. */
function showUnsent(lines) {
  for (const line of byId("log").querySelectorAll(".unsent")) line.remove();
  for (const line of lines.slice(-MOST_UNSENT_LINES)) {
    addLine("unsent", element("bdi", {}, line), " ", element("i", { className: "small" }, "(not sent yet)"));
  }
}

function showTakenName({ taken, name }) {
  addLine("small", "The name ", element("bdi", {}, taken), " is taken, so you are ", element("bdi", {}, name), ".");
}

function muteButton(person) {
  const button = element("button", { ariaLabel: `Mute ${person.name}` }, "Mute");
  button.ariaPressed = String(isPersonMuted(person));
  button.addEventListener("click", () => {
    setMuted(person, !isPersonMuted(person));
    button.ariaPressed = String(isPersonMuted(person));
  });
  return button;
}

function listVisitors() {
  const items = [...peopleByNumber].map(([number, person]) => {
    const beside = number === myNumber ? element("span", { className: "small" }, "you") : muteButton(person);
    return element("li", {}, element("bdi", {}, person.name), beside);
  });
  byId("people").querySelector("ul").replaceChildren(...items);
  byId("people-button").textContent = `${peopleByNumber.size} here`;
}

function addPerson({ visitor, name, token }) {
  const person = { name, token };
  peopleByNumber.set(visitor, person);
  followName(person);
}

/** A visitor cannot mute themselves, not even by taking the name of one whom they have muted. */
function isVisitorMuted(visitor) {
  const person = peopleByNumber.get(visitor);
  return Boolean(person) && visitor !== myNumber && isPersonMuted(person);
}

function announce(visitor, news) {
  const person = peopleByNumber.get(visitor);
  if (!person || visitor === myNumber || isVisitorMuted(visitor)) return;
  addLine("small", element("bdi", {}, person.name), news);
}

/** Whether a message is a line of a muted visitor, which neither the page nor the world is to show. */
export function isMuted({ type, visitor }) {
  return type === "say" && isVisitorMuted(visitor);
}

export function showMessage(message) {
  const { type, visitor } = message;
  if (type === "say") {
    const name = peopleByNumber.get(visitor)?.name;
    addLine("", element("bdi", { className: "name" }, name), " ", element("bdi", {}, message.text));
  } else if (type === "unsent") {
    showUnsent(message.lines);
  } else if (type === "welcome" || type === "alone") {
    myNumber = visitor;
    peopleByNumber.clear();
    for (const other of message.present ?? []) addPerson(other);
    if (myNumber) addPerson(message);
    if (message.taken) showTakenName(message);
    listVisitors();
  } else if (type === "join") {
    addPerson(message);
    announce(visitor, " has come.");
    listVisitors();
  } else if (type === "leave") {
    announce(visitor, " has left.");
    peopleByNumber.delete(visitor);
    listVisitors();
  }
}
