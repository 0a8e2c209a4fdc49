// What the `type` of a NavigationInfo asks for (6.29). A type that we do not know counts for nothing.

const WAYS_TO_MOVE = ["WALK", "FLY", "EXAMINE"];
const KNOWN_MODES = [...WAYS_TO_MOVE, "NONE"];

/**
 * The mode to begin with, which is undefined if the choice is ours, and the modes that the visitor may choose.
 * Authors also write "walk", or "WALK, ANY" as one string.
 * @param {Iterable<string>} types
 */
export function modesOf(types) {
  const words = [...types].join(" ").toUpperCase().split(/[\s,]+/);
  const known = words.filter((word) => KNOWN_MODES.includes(word));
  const allowsAny = words.includes("ANY") || !known.length;
  return { first: known[0], allowed: allowsAny ? WAYS_TO_MOVE : known };
}
