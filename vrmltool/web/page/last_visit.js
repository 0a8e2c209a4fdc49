// What lets a visitor who reloads the page replace their old connection, and keep the name that the room gave them.
// It is stored only between two pages, because a duplicated tab copies the storage, and is another visitor.

import { SITE } from "./site.js";

const STORAGE_KEY = `vrmltool visit ${SITE}`;

export const randomToken = () => crypto.getRandomValues(new Uint32Array(4)).join();

function takeStored() {
  try {
    const stored = JSON.parse(sessionStorage.getItem(STORAGE_KEY));
    sessionStorage.removeItem(STORAGE_KEY);
    return stored;
  } catch {
    return null; // The visitor has turned storage off.
  }
}

function store(visit) {
  try {
    sessionStorage.setItem(STORAGE_KEY, JSON.stringify(visit));
  } catch {
    // The visitor has turned storage off, and will come back as a new one.
  }
}

/**
 * The visit that this tab last made in the site, or a new one. The caller keeps its names up to date.
 * @returns {{key: string, page?: string, wantedName?: string, givenName?: string}}
 */
export function resumeVisit() {
  const visit = takeStored() ?? { key: randomToken() };
  addEventListener("pagehide", () => store(visit));
  addEventListener("pageshow", takeStored);
  return visit;
}
