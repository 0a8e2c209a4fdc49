// The messages that a room takes, within the limits of rooms.json. `Room.checked` of runtime/room.py is the same check.

const VISIBLE_CHARACTER = /[^\p{Cc}\p{Cf}\p{Cs}\p{Co}\p{Z}]/u;
const LEAST_WITHOUT_EXPONENT = 1e-4;

/** A number as the server writes it, which takes to an exponent sooner, and gives that two digits. */
function numberAsServed(number) {
  if (number === 0 || Math.abs(number) >= LEAST_WITHOUT_EXPONENT) return String(number);
  return number.toExponential().replace(/e-(\d)$/, "e-0$1");
}

/** The bytes of a value's JSON, as the server counts them. */
export function sizeOf(value) {
  if (typeof value === "number") return numberAsServed(value).length;
  if (!Array.isArray(value)) return new TextEncoder().encode(JSON.stringify(value)).length;
  const bracketsAndCommas = Math.max(value.length + 1, 2);
  return value.reduce((size, item) => size + sizeOf(item), bracketsAndCommas);
}

const isInt32 = (value) => typeof value === "number" && value === (value | 0);
const isNumber = (value, limits) => typeof value === "number" && Math.abs(value) < limits.largestNumber;

function isVector(value, length, limits) {
  return Array.isArray(value) && value.length === length && value.every((item) => isNumber(item, limits));
}

function isFieldValue(value, limits, depth = 2) {
  if (Array.isArray(value)) return depth > 0 && value.every((item) => isFieldValue(item, limits, depth - 1));
  return isNumber(value, limits) || typeof value === "string" || typeof value === "boolean";
}

/** `form` is the name of a type, or the length of a vector, where "0" stands for a single number. */
function hasForm(value, form, limits) {
  switch (form) {
    case "bool":
      return typeof value === "boolean";
    case "int":
      return isInt32(value);
    case "str":
      return typeof value === "string";
    case "0":
      return isNumber(value, limits);
    default:
      return isVector(value, Number(form), limits);
  }
}

function isNamedValue(name, value, limits) {
  return typeof name === "string" && isFieldValue(value, limits) && sizeOf(value) <= limits.largestValue;
}

/** The start of a text. A character counts as one, though JavaScript may store it as two. */
function firstCharacters(text, count) {
  return [...text.slice(0, 2 * count)].slice(0, count).join("");
}

/**
 * A message of the frame with only the members that the room takes, or null if the room would ignore it.
 * @returns {Record<string, any> | null}
 */
export function checked({ type, name, kind, value, text, position, heading, avatar }, rules) {
  const { fields, kinds, avatars, limits } = rules;
  switch (type) {
    case "move":
      return isVector(position, 3, limits) && isNumber(heading, limits) ? { type, position, heading } : null;
    case "say": {
      const line = typeof text === "string" ? firstCharacters(text.trim(), limits.longestLine) : "";
      return VISIBLE_CHARACTER.test(line) ? { type, text: line } : null;
    }
    case "gesture":
      return isInt32(value) && value > 0 && value <= limits.lastGesture ? { type, value } : null;
    case "avatar":
      return typeof avatar === "string" && (avatar === "" || Object.hasOwn(avatars, avatar)) ? { type, avatar } : null;
    case "field":
      return isNamedValue(name, value, limits) && fields.includes(name) ? { type, name, value } : null;
    case "event":
      if (!isNamedValue(name, value, limits) || firstCharacters(name, limits.longestEventName) !== name) return null;
      if (typeof kind !== "string" || !Object.hasOwn(kinds, kind)) return null;
      return hasForm(value, kinds[kind], limits) ? { type, name, kind, value } : null;
    default:
      return null;
  }
}
