// Under `vrml view`: the messages of the server for this page. web/live/reports.py writes them.

import { openSocket, SITE } from "./site.js";

const SECONDS_BETWEEN_TRIES = 1;

export const SERVER_STOPPED = "vrml view has stopped, so saves no longer appear. The page goes on if it runs here again.";

/**
 * Call `receive` with each message, and with `{isStopped: true}` while there is no connection.
 * @param {(message: any) => unknown} receive
 */
export function listen(receive) {
  const socket = openSocket("live", location.pathname.slice(SITE.pathname.length));
  socket.addEventListener("message", ({ data }) => receive(JSON.parse(data)));
  socket.addEventListener("close", () => {
    receive({ isStopped: true });
    setTimeout(() => listen(receive), SECONDS_BETWEEN_TRIES * 1000);
  });
}

/** This page as the server has it now, or null if it does not answer. */
export async function fetchPage() {
  try {
    const response = await fetch(location.pathname);
    return new DOMParser().parseFromString(await response.text(), "text/html");
  } catch {
    return null;
  }
}
