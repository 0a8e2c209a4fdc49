// Sending to the room, and running the events that a message from the room causes.

import { browser } from "../browser.js";
import { post } from "../channel.js";
import { PROCESS_EVENTS } from "../x3d.js";

/** The message whose cascade is running, or null. */
export let cause = null;

export const send = (message) => post("room", { message });

/** Run one cascade for a message, so that what it causes can be told from what the visitor does. */
export function cascade(message, sendFirstEvents) {
  browser[PROCESS_EVENTS]();
  browser.advanceOnlyTime();
  cause = message;
  try {
    sendFirstEvents();
    browser[PROCESS_EVENTS]();
  } finally {
    cause = null;
  }
}
