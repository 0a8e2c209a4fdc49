// The `javascript:` URLs that are only links. None is run or parsed here: language/links/script_urls.py has read them,
// and has left a pattern of each, with a gap wherever the text is known only while the world plays.

const FIRST_GAP = 0xe000; // In a pattern's link, this character and those after it stand for the gaps.
const GAP = /[\ue000-\ue00f]/g;
const ENDS_A_STRING = /["'\\\r\n]/;

/** @type {{parts: string[], url: string, target: string, wantsWindow: boolean}[]} */
let patterns = [];

export function useScriptLinks(scriptLinks) {
  patterns = scriptLinks;
}

/** What a text has between the parts of a pattern, or null if it does not fit. */
function gapsIn(text, parts) {
  const [first, ...others] = parts;
  if (!text.startsWith(first)) return null;
  const gaps = [];
  let position = first.length;
  for (const [index, part] of others.entries()) {
    const start = index === others.length - 1 ? text.length - part.length : text.indexOf(part, position);
    if (start < position || !text.startsWith(part, start)) return null;
    gaps.push(text.slice(position, start));
    position = start + part.length;
  }
  const fits = position === text.length && !gaps.some((gap) => ENDS_A_STRING.test(gap));
  return fits ? gaps : null;
}

/** The link that a `javascript:` URL stands for, or null. */
export function linkOfScript(text) {
  for (const { parts, url, target, wantsWindow } of patterns) {
    const gaps = gapsIn(text, parts);
    if (!gaps) continue;
    const filled = (pattern) => pattern.replace(GAP, (gap) => gaps[gap.charCodeAt(0) - FIRST_GAP] ?? gap);
    return { url: filled(url), target: filled(target), wantsWindow };
  }
  return null;
}
