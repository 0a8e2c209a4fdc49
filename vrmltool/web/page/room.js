// The visitor's end of a room. Under `vrml serve` it is a WebSocket; anywhere else the visitor is alone in it.

import { isKept, KeptValues, keyOf } from "./kept_values.js";
import { randomToken, resumeVisit } from "./last_visit.js";
import { checked, sizeOf } from "./messages.js";
import { RoomSocket } from "./room_socket.js";

const VERSION = 2;
const SECONDS_BETWEEN_FLUSHES = 0.05;
const SHARE_OF_LIMITS = 0.8; // The page sends this much of what it may, so that its messages never pile up on the way.
const LONGEST_QUEUE = 1000;
const MOST_UNCONFIRMED = 10; // A busy room gets fewer changes of a value, so that they do not come ever later.
const ONLY_VISITOR = 1; // A visitor who has no server gets this number.

/**
 * Besides the room's messages, the listener gets "alone" when the connection drops, "superseded" for a field that will
 * not come back, and "unsent" with the `lines` of chat that have not arrived yet.
 */
export class Room {
  #rules;
  #onMessage;
  #onStatus;
  #visit = resumeVisit();
  #avatar = "";
  /** @type {object} */
  #pose = { position: [0, 0, 0], heading: 0 };
  /** @type {RoomSocket | null} */
  #socket = null;
  #number = 0; // This is the visitor's number in the room, or the last that they had.
  #isWelcome = false;
  #queue = new Map();
  #lastQueueKey = 0;
  #bytesAllowed = 0;
  #timeOfLastLine = -Infinity;
  #unsentLines = [];
  #kept;

  /**
   * @param {any} rules
   * @param {(message: any) => void} onMessage
   * @param {(status: string) => void} onStatus This gets a sentence about the connection, or "" if it is up.
   */
  constructor(rules, onMessage, onStatus) {
    this.#rules = rules;
    this.#onMessage = onMessage;
    this.#onStatus = onStatus;
    this.#kept = new KeptValues(rules.limits.mostKept + rules.fields.length);
  }

  join(name, avatar) {
    this.#avatar = avatar;
    const { page } = this.#rules;
    const isReload = page === this.#visit.page && name === this.#visit.wantedName;
    if (!isReload) Object.assign(this.#visit, { page, wantedName: name, givenName: name });
    if (this.#rules.served) {
      this.#socket = new RoomSocket(this.#rules, {
        onOpen: () => this.#sendJoin(),
        onMessage: (message) => this.#receive(message),
        onLost: (status) => this.#lose(status),
      });
    } else {
      this.#receive({ type: "welcome", visitor: ONLY_VISITOR, name, present: [], kept: [], time: Date.now() / 1000 });
    }
    setInterval(() => this.#flush(), SECONDS_BETWEEN_FLUSHES * 1000);
  }

  send(unchecked) {
    const message = checked(unchecked, this.#rules);
    if (!message) {
      if (unchecked.type === "field") this.#onMessage({ type: "superseded", name: String(unchecked.name) });
      return;
    }
    // The next connection starts from the latest pose and avatar.
    if (message.type === "move") this.#pose = message;
    if (message.type === "avatar") this.#avatar = message.avatar;

    const isAlone = !this.#rules.served;
    if (isAlone && message.type === "move") return;
    if (isAlone && this.#isWelcome) {
      this.#onMessage({ ...message, visitor: ONLY_VISITOR });
      return;
    }
    const hasSpace = this.#queue.size < LONGEST_QUEUE || this.#queue.has(keyOf(message)) || message.type === "field";
    if (!hasSpace) return;
    if (isKept(message)) this.#kept.noteOwnChange(message);
    if (message.type === "say") {
      message.line = randomToken();
      this.#setUnsentLines([...this.#unsentLines, message]);
    }
    this.#enqueue(message);
  }

  /** Of a state that changes faster than it can be sent, only the latest is worth sending. */
  #enqueue(message) {
    const isState = isKept(message) || message.type === "move";
    this.#lastQueueKey += 1;
    const key = isState ? keyOf(message) : this.#lastQueueKey;
    const replaced = this.#queue.get(key);
    this.#queue.delete(key);
    this.#queue.set(key, message);
    if (!replaced || replaced.stamp) return;
    this.#kept.settleOwnChange(replaced);
    if (replaced.type === "field") this.#onMessage({ type: "superseded", name: replaced.name });
  }

  #flush() {
    const { bytesPerSecond, messagesPerSecond, linesPerSecond } = this.#rules.limits;
    const bytesAtATime = bytesPerSecond * SHARE_OF_LIMITS * SECONDS_BETWEEN_FLUSHES;
    this.#bytesAllowed = Math.min(this.#bytesAllowed + bytesAtATime, bytesAtATime);
    if (!this.#isWelcome) return;
    let messagesAllowed = Math.round(messagesPerSecond * SHARE_OF_LIMITS * SECONDS_BETWEEN_FLUSHES);
    const now = performance.now() / 1000;
    for (const [key, message] of this.#queue) {
      if (this.#bytesAllowed <= 0 || messagesAllowed <= 0) break;
      if (this.#kept.countUnconfirmed(message) > MOST_UNCONFIRMED) continue;
      if (message.type === "say" || message.type === "avatar") {
        if (now - this.#timeOfLastLine < 1 / (linesPerSecond * SHARE_OF_LIMITS)) continue;
        this.#timeOfLastLine = now;
      }
      this.#queue.delete(key);
      this.#bytesAllowed -= sizeOf(message);
      messagesAllowed -= 1;
      if (this.#socket) this.#socket.send(message);
      else this.#receive({ ...message, visitor: ONLY_VISITOR });
    }
  }

  /** The visitor asks for the name that they last had, so that two who wanted the same name do not swap. */
  #sendJoin() {
    const { key, givenName } = this.#visit;
    this.#socket.send({ ...this.#pose, type: "join", version: VERSION, name: givenName, avatar: this.#avatar, key });
  }

  #lose(status) {
    this.#isWelcome = false;
    this.#onMessage({ type: "alone" });
    this.#onStatus(status);
  }

  #receive(message) {
    const isOwn = message.visitor === this.#number;
    if (message.type === "welcome") {
      this.#welcome(message);
      return;
    }
    if (message.type === "superseded") this.#kept.settleOwnChange({ type: "field", name: message.name });
    if (message.type === "ignored" || (message.type === "say" && isOwn)) {
      this.#setUnsentLines(this.#unsentLines.filter(({ line }) => line !== message.line));
    }
    if (isKept(message)) {
      if (isOwn) this.#kept.settleOwnChange(message);
      if (!this.#kept.receive(message)) return;
    }
    this.#onMessage(message);
  }

  #welcome(welcome) {
    const isFirst = this.#number === 0;
    this.#number = welcome.visitor;
    this.#visit.givenName = welcome.name;
    this.#isWelcome = true;
    this.#onStatus("");
    if (isFirst) {
      for (const message of welcome.kept) this.#kept.receive(message);
      const queuedFields = [...this.#queue.values()].filter(({ type }) => type === "field");
      this.#onMessage({ ...welcome, unconfirmed: queuedFields.map(({ name }) => name) });
    } else {
      this.#catchUp(welcome);
    }
  }

  /** Make up for what was lost with the last connection, in both directions. */
  #catchUp(welcome) {
    // 1. Take the values and the lines out of the queue. Steps 2 and 3 put back those that the room lacks.
    for (const [key, message] of this.#queue) {
      if (isKept(message) || message.type === "say") this.#queue.delete(key);
    }

    // 2. Give the world and the room the values that are newer than theirs.
    const { forWorld, forRoom } = this.#kept.rejoin(welcome);
    for (const message of forRoom) this.#enqueue(message);
    this.#onMessage({ ...welcome, kept: forWorld, unconfirmed: [] });

    // 3. Show the lines that the room has passed on meanwhile, and say the others again.
    const arrivedCount = this.#unsentLines.findIndex(({ line }) => line === welcome.lastLine) + 1;
    for (const message of this.#unsentLines.slice(0, arrivedCount)) this.#receive({ ...message, visitor: this.#number });
    for (const message of this.#unsentLines) this.#enqueue(message);
  }

  #setUnsentLines(messages) {
    this.#unsentLines = messages;
    this.#onMessage({ type: "unsent", lines: messages.map(({ text }) => text) });
  }
}
