// What lets a visitor who reloads the page replace their old connection, and keep the name that the room gave them.
// It is stored only between two pages, because a duplicated tab copies the storage, and is another visitor.

import { recall, remember } from "./storage.js";

export const randomToken = () => crypto.getRandomValues(new Uint32Array(4)).join();

/**
 * The visit that this tab last made in the site, or a new one. The caller keeps its names up to date.
 * @returns {{key: string, page?: string, wantedName?: string, givenName?: string}}
 */
export function resumeVisit() {
  const visit = recall("visit") ?? { key: randomToken() };
  remember("visit", null);
  addEventListener("pagehide", () => remember("visit", visit));
  addEventListener("pageshow", () => remember("visit", null));
  return visit;
}
