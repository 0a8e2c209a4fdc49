// The addresses that the world may load or lead to, and the made-up URLs under which X_ITE knows them.

import { onMessage } from "./channel.js";

export const SITE = "https://site.invalid";
const OWN_HOST = "//"; // The alias of the folder of the world's own host, in a mirror.
const DISK_SCHEME = /^(file|[a-z]):$/; // A drive's letter is read as a scheme.
const DRIVE = /^[a-z][:|]\//i;

export let worldAddress = "";
let root = ""; // A URL that starts with a slash is looked for from this address.
// Each list leads from a spelling to an address.
let aliases = new Map();
let files = new Map();
let links = new Map();
let avatars = new Map();
// The same for the whole site, in which a name that a script has put together is found.
let siteAliases = new Map();
let siteFiles = new Map();
let siteLinks = new Map();

/** Sites were made where the letter case of a name did not matter, and their scripts rely on that. */
function withAnyCase(entries) {
  const inLowerCase = entries.map(([spelling, address]) => [spelling.toLowerCase(), address]);
  return new Map([...inLowerCase, ...entries]);
}

const asEntries = (addresses) => addresses.map((address) => [address, address]);

export function useManifest(manifest) {
  worldAddress = manifest.world;
  root = manifest.root;
  aliases = withAnyCase(Object.entries(manifest.aliases));
  files = withAnyCase(asEntries(manifest.files));
  links = withAnyCase(asEntries(manifest.links));
  siteAliases = withAnyCase(Object.entries(manifest.site.aliases));
  siteFiles = withAnyCase(asEntries(manifest.site.files));
  siteLinks = withAnyCase(asEntries(manifest.site.links));
}

/** @param {string[]} addresses */
export function useAvatars(addresses) {
  avatars = new Map(asEntries(addresses));
}

// The files of an avatar are added to the list when a visitor chooses it.
onMessage("allow", (avatar) => {
  files = new Map([...withAnyCase(asEntries(avatar.files)), ...files]);
  aliases = new Map([...withAnyCase(Object.entries(avatar.aliases)), ...aliases]);
});

/** The spellings of a URL, the likeliest first. vrmltool/web/site/aliases.py writes the same ones. */
function spellingsOf({ origin, protocol, host, pathname, search }) {
  const slashed = unescape(pathname).replace(/[\\/]+/g, "/");
  const path = slashed.replace(/^\/|\/$/g, "");
  const below = (folder) => (folder ? `${folder}/${path}` : path);
  const paths = [];
  if (origin === SITE) {
    paths.push(path, below(aliases.get(OWN_HOST)), below(root));
  } else if (host) {
    const name = `//${host.replace(/^www\./, "")}`;
    paths.push(`${name}/${path}`);
    if (siteAliases.has(name)) paths.push(below(siteAliases.get(name)));
  } else if (DISK_SCHEME.test(protocol)) {
    paths.push(`///${path.replace(DRIVE, "")}`);
  }
  // A mirror has a file for each query, whose name has a ? or an @ before that.
  const query = unescape(search.slice(1));
  const withQuery = query ? paths.flatMap((start) => [`${start}?${query}`, `${start}@${query}`]) : [];
  return [...withQuery, ...paths];
}

/**
 * The address on a list that an absolute URL leads to, if any.
 * @param {string | URL} url
 * @param {Map<string, string>} list
 * @param {Map<string, string>} otherSpellings
 */
function addressOf(url, list, otherSpellings) {
  for (const written of spellingsOf(new URL(url))) {
    for (const spelling of [written, written.toLowerCase()]) {
      const address = list.get(spelling) ?? list.get(otherSpellings.get(spelling));
      if (address) return address;
    }
  }
  return undefined;
}

export const fileAddress = (url) => addressOf(url, files, aliases) ?? addressOf(url, siteFiles, siteAliases);
export const linkAddress = (url) => addressOf(url, links, aliases) ?? addressOf(url, siteLinks, siteAliases);
export const avatarAddress = (url) => addressOf(url, avatars, aliases);

/** @param {string} address */
export const urlOf = (address) => `${SITE}/${escape(address)}`;
