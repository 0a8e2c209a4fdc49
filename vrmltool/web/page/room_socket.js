// The WebSocket to a room. It comes back by itself, also if it falls silent without closing.

import { openSocket } from "./site.js";

const LONGEST_PAUSE = 10000; // This is in milliseconds, between attempts to connect.
const POLICY_VIOLATION = 1008;

export class RoomSocket {
  #rules;
  #listener;
  /** @type {WebSocket | null} */
  #socket = null;
  #hasAnswered = false;
  #silentSeconds = 0;
  #pause = 0;

  /**
   * @param {{page: string, limits: any}} rules
   * @param {{onOpen: () => void, onMessage: (message: any) => void, onLost: (status: string) => void}} listener
   */
  constructor(rules, listener) {
    this.#rules = rules;
    this.#listener = listener;
    this.#connect();
    setInterval(() => this.#countSilence(), 1000);
    // A page that is left may stay in the browser's memory, but its visitor has gone.
    addEventListener("pagehide", () => this.#socket?.close());
  }

  send(message) {
    this.#socket.send(JSON.stringify(message));
  }

  #connect() {
    this.#hasAnswered = false;
    this.#silentSeconds = 0;
    this.#socket = openSocket("room", this.#rules.page);
    this.#socket.onopen = () => this.#listener.onOpen();
    this.#socket.onmessage = ({ data }) => this.#receive(JSON.parse(data));
    this.#socket.onclose = ({ code, reason }) => this.#reconnectLater(code === POLICY_VIOLATION ? reason : "");
  }

  #receive(messages) {
    this.#hasAnswered = true;
    this.#silentSeconds = 0;
    this.#pause = 0;
    for (const message of messages) {
      if (message.type !== "pong") this.#listener.onMessage(message);
    }
  }

  /** The seconds are counted and not measured, as the page hears of nothing while the player blocks it. */
  #countSilence() {
    if (!this.#socket) return;
    const { secondsBeforePing, secondsOfSilence } = this.#rules.limits;
    this.#silentSeconds += 1;
    if (this.#silentSeconds >= secondsOfSilence) this.#reconnectLater("");
    else if (this.#silentSeconds === secondsBeforePing && this.#hasAnswered) this.send({ type: "ping" });
  }

  /** @param {string} refusal The room's reason, if it has given one. */
  #reconnectLater(refusal) {
    // A silent socket takes long to close, and whatever it still brings is out of date.
    Object.assign(this.#socket, { onopen: null, onmessage: null, onclose: null });
    this.#socket.close();
    this.#socket = null;
    this.#pause = refusal ? LONGEST_PAUSE : Math.min(2 * this.#pause + 250, LONGEST_PAUSE);
    setTimeout(() => this.#connect(), this.#pause * (0.5 + Math.random()));
    const cause = refusal ? `The room says: ${refusal}.` : "The connection is lost.";
    this.#listener.onLost(`${cause} Trying again…`);
  }
}
