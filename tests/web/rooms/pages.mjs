// Runs the page's own modules without a browser, with sockets and a clock that the test works (see test_page_and_room.py).
// Each line of the input is a command, and each gets a line of output.
/* global process, console, URL, performance */

import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";

let now = 0; // This is in milliseconds.
let timers = [];
let pages = [];
let runningPage = null;

function addTimer(action, delay, interval) {
  timers.push({ action, due: now + delay, interval, page: runningPage });
}

class Socket {
  outbox = [];
  isClosed = false;

  constructor() {
    runningPage.socket = this;
  }

  send(text) {
    this.outbox.push(text);
  }

  close() {
    this.isClosed = true;
  }
}

Object.assign(globalThis, {
  document: { body: { dataset: {} }, scripts: [] },
  addEventListener() {},
  WebSocket: Socket,
  setTimeout: (action, delay) => addTimer(action, delay, 0),
  setInterval: (action, delay) => addTimer(action, delay, delay),
});
Date.now = () => now + (runningPage?.clockError ?? 0);
performance.now = () => now;
Math.random = () => 0.5;

const folder = pathToFileURL(`${process.argv[2]}/`);
const { Room } = await import(new URL("room.js", folder));
const { checked } = await import(new URL("messages.js", folder));
const mutes = await import(new URL("mutes.js", folder));

/** A visitor, whose world holds values by the rule of frame/room/shared_field.js. */
class Page {
  values = {};
  unconfirmed = {};

  constructor(rules, name, clockError) {
    runningPage = this;
    this.clockError = clockError;
    this.room = new Room(rules, this.receive.bind(this), () => {});
    this.room.join(name, "");
  }

  act(message) {
    if (message.type === "field") {
      this.values[message.name] = message.value;
      this.unconfirmed[message.name] = (this.unconfirmed[message.name] ?? 0) + 1;
    }
    this.room.send(message);
  }

  receive(message) {
    const { type, name, value, visitor } = message;
    if (type === "welcome") {
      Object.assign(this, { number: visitor, name });
      this.unconfirmed = Object.fromEntries(message.unconfirmed.map((field) => [field, 1]));
      for (const kept of message.kept) this.receive(kept);
    }
    if (type === "superseded" || (type === "field" && visitor === this.number)) {
      this.unconfirmed[name] = Math.max((this.unconfirmed[name] ?? 0) - 1, 0);
    }
    if (type === "event" || (type === "field" && !this.unconfirmed[name])) this.values[name] = value;
  }
}

function onPage(index) {
  runningPage = pages[index];
  return runningPage;
}

const COMMANDS = {
  check: (messages, rules) => messages.map((message) => checked(message, rules)),
  /** Mute a person. The answer says of each who comes afterwards whether they are muted. */
  mute(person, arrivals) {
    mutes.setMuted(person, true);
    return arrivals.map((arrival) => {
      mutes.followName(arrival);
      return mutes.isPersonMuted(arrival);
    });
  },
  start(rules, names, clockErrors) {
    now = 0;
    timers = [];
    pages = names.map((name, index) => new Page(rules, name, clockErrors[index]));
  },
  act: (index, message) => onPage(index).act(message),
  open: (index) => onPage(index).socket.onopen(),
  deliver: (index, data) => onPage(index).socket.onmessage?.({ data }),
  cut: (index) => onPage(index).socket.onclose?.({ code: 1006, reason: "" }),
  setClockError: (index, clockError) => (onPage(index).clockError = clockError),
  states: () => pages.map(({ values, name }) => ({ values, name })),
  /** Let time pass. The answer has what each page has sent, or null if it has no socket. */
  tick(milliseconds) {
    now += milliseconds;
    for (const timer of timers.filter(({ due }) => due <= now)) {
      runningPage = timer.page;
      timer.due = timer.interval ? now + timer.interval : Infinity;
      timer.action();
    }
    return pages.map(({ socket }) => (socket.isClosed ? null : socket.outbox.splice(0)));
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const [command, ...values] = JSON.parse(line);
  console.log(JSON.stringify(COMMANDS[command](...values) ?? null));
}
