// The visitor's end of a room. Under `vrml serve` it is a WebSocket; anywhere else the visitor is alone in it.

import { checked, sizeOf } from "./messages.js";
import { openSocket } from "./site.js";

const VERSION = 1;
// These rates stay within the limits of web/rooms.py, so that no world can get its visitor thrown out.
const MILLISECONDS_BETWEEN_FLUSHES = 50;
const MESSAGES_AT_A_TIME = 4;
const CHARACTERS_AT_A_TIME = 2000;
const MILLISECONDS_BETWEEN_LINES = 600;
const LONGEST_QUEUE = 1000;
const LONGEST_PAUSE = 10000; // This is in milliseconds, between attempts to connect.
const POLICY_VIOLATION = 1008;
const ONLY_VISITOR = 1; // A visitor who has no server gets this number.

/** Whether the room keeps a message for those who come later. */
function isKept(message) {
  return message.type === "field" || (message.type === "event" && message.name.startsWith("P_"));
}

const keyOf = (message) => JSON.stringify([message.type, message.name, message.kind]);

export class Room {
  #rules;
  #onMessage;
  #onStatus;
  #joinMessage = null;
  /** @type {object} */
  #pose = { position: [0, 0, 0], heading: 0 };
  /** @type {WebSocket | null} */
  #socket = null;
  #isWelcome = false;
  #queue = new Map();
  #lastQueueKey = 0;
  #charactersAllowed = 0;
  #timeOfLastLine = 0;
  #pause = 0;
  #kept = new Map(); // A server that has been restarted gets these values back.

  /**
   * @param {any} rules
   * @param {(message: any) => void} onMessage
   * @param {(status: string) => void} onStatus This gets a sentence about the connection, or "" if it is up.
   */
  constructor(rules, onMessage, onStatus) {
    this.#rules = rules;
    this.#onMessage = onMessage;
    this.#onStatus = onStatus;
  }

  join(name, avatar) {
    const key = crypto.getRandomValues(new Uint32Array(4)).join();
    this.#joinMessage = { type: "join", version: VERSION, name, avatar, key };
    if (this.#rules.served) {
      this.#connect();
      // A page that is left may stay in the browser's memory, but its visitor has gone.
      addEventListener("pagehide", () => this.#socket.close());
    } else {
      this.#receive({ type: "welcome", visitor: ONLY_VISITOR, name, present: [], kept: [], time: Date.now() / 1000 });
    }
    setInterval(() => this.#flush(), MILLISECONDS_BETWEEN_FLUSHES);
  }

  send(unchecked) {
    const message = checked(unchecked, this.#rules);
    if (!message) {
      if (unchecked.type === "field") this.#onMessage({ type: "superseded", name: String(unchecked.name) });
      return;
    }
    // The next connection starts from the latest pose and avatar.
    if (message.type === "move") this.#pose = message;
    if (message.type === "avatar" && this.#joinMessage) this.#joinMessage.avatar = message.avatar;

    const isAlone = !this.#rules.served;
    if (isAlone && message.type === "move") return;
    if (isAlone && this.#isWelcome) this.#transmit(message);
    else this.#enqueue(message);
  }

  #enqueue(message) {
    // Of a state that changes faster than it can be sent, only the latest is worth sending.
    const isState = isKept(message) || message.type === "move";
    this.#lastQueueKey += 1;
    const key = isState ? keyOf(message) : this.#lastQueueKey;
    const replacesOne = this.#queue.delete(key);
    if (replacesOne && message.type === "field") this.#onMessage({ type: "superseded", name: message.name });
    if (this.#queue.size < LONGEST_QUEUE || message.type === "field") this.#queue.set(key, message);
  }

  #flush() {
    this.#charactersAllowed = Math.min(this.#charactersAllowed + CHARACTERS_AT_A_TIME, CHARACTERS_AT_A_TIME);
    if (!this.#isWelcome) return;
    let sent = 0;
    for (const [key, message] of this.#queue) {
      if (this.#charactersAllowed <= 0 || sent === MESSAGES_AT_A_TIME) break;
      if (message.type === "say" || message.type === "avatar") {
        if (performance.now() - this.#timeOfLastLine < MILLISECONDS_BETWEEN_LINES) continue;
        this.#timeOfLastLine = performance.now();
      }
      this.#queue.delete(key);
      this.#charactersAllowed -= sizeOf(message);
      sent += 1;
      this.#transmit(message);
    }
  }

  #transmit(message) {
    if (this.#rules.served) this.#socket.send(JSON.stringify(message));
    else this.#onMessage({ ...message, visitor: ONLY_VISITOR });
  }

  #connect() {
    const socket = openSocket("room", this.#rules.page);
    socket.onopen = () => socket.send(JSON.stringify({ ...this.#pose, ...this.#joinMessage }));
    socket.onmessage = ({ data }) => {
      for (const message of JSON.parse(data)) this.#receive(message);
    };
    socket.onclose = (event) => this.#reconnectLater(event);
    this.#socket = socket;
  }

  #reconnectLater({ code, reason }) {
    this.#isWelcome = false;
    this.#onMessage({ type: "alone" });
    if (code === POLICY_VIOLATION) {
      this.#onStatus(`The room says: ${reason}. Trying again…`);
      this.#pause = LONGEST_PAUSE;
    } else {
      this.#onStatus("The connection is lost. Trying again…");
      this.#pause = Math.min(2 * this.#pause + 250, LONGEST_PAUSE);
    }
    setTimeout(() => this.#connect(), this.#pause * (0.5 + Math.random()));
  }

  #receive(message) {
    if (message.type === "welcome") this.#welcome(message);
    else if (isKept(message)) this.#keep(message);
    this.#onMessage(message);
  }

  #keep(message) {
    this.#kept.delete(keyOf(message));
    if (this.#kept.size < LONGEST_QUEUE) this.#kept.set(keyOf(message), message);
  }

  #isKnownEvent(message) {
    const known = this.#kept.get(keyOf(message));
    return message.type === "event" && JSON.stringify(message.value) === JSON.stringify(known?.value);
  }

  #welcome(welcome) {
    this.#isWelcome = true;
    this.#pause = 0;
    this.#onStatus("");

    // 1. Send again the values that the server has lost.
    const offered = new Set(welcome.kept.map(keyOf));
    for (const [key, message] of this.#kept) {
      if (!offered.has(key) && !this.#queue.has(key)) this.send(message);
    }

    // 2. Leave out the events that this visitor had before the connection dropped, so that none happens twice.
    welcome.kept = welcome.kept.filter((message) => !this.#isKnownEvent(message));
    for (const message of welcome.kept) this.#keep(message);

    // 3. Tell the world which of its fields have a value on the way.
    const queuedFields = [...this.#queue.values()].filter(({ type }) => type === "field");
    welcome.unconfirmed = queuedFields.map(({ name }) => name);
  }
}
