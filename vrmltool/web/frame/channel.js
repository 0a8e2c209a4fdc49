// The messages between the frame and its page. boot.js connects this module before it runs any other.

/** @type {MessagePort} */
let port;
const handlers = new Map();

/**
 * The sources of X_ITE's programs, and the VRML text of the plain figure and of a zone's record of another visitor.
 * @type {Readonly<{programs: string[], figure: string, other: string}>}
 */
export let setup;

export function connect(pagePort, pageSetup) {
  port = pagePort;
  setup = Object.freeze(pageSetup);
}

/** Start to handle the page's messages, which have waited in the port until now. */
export function listen() {
  port.onmessage = ({ data }) => handlers.get(data.type)?.(data);
}

/**
 * @param {string} type
 * @param {(message: any) => unknown} handler
 */
export function onMessage(type, handler) {
  handlers.set(type, handler);
}

/** @param {string} type */
export function post(type, values = {}) {
  port.postMessage({ type, ...values });
}

onMessage("ping", () => post("pong"));
