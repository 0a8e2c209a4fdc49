// Where the site is, and how its files and its server are reached.

export const SITE = new URL("../", import.meta.url);

/** @param {string} name */
export async function fetchFile(name) {
  const response = await fetch(new URL(name, SITE));
  if (!response.ok) throw new Error(`The site has no file ${name} (status ${response.status}).`);
  return response;
}

/**
 * @param {"live" | "room"} service
 * @param {string} page
 */
export function openSocket(service, page) {
  const url = new URL(`vrmltool/${service}`, SITE.href.replace(/^http/, "ws"));
  url.searchParams.set("page", page);
  return new WebSocket(url);
}
