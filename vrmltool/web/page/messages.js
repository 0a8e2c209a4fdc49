// The messages that a room takes. The room checks them again, and ends the connection over one that fails.
// The limits stay within those of web/rooms.py and runtime/room.py, so that no world can get its visitor thrown out.

const LARGEST_VALUE = 8000;
const LONGEST_LINE = 500;
const LONGEST_EVENT_NAME = 100;
const LAST_GESTURE = 100;
const VISIBLE_CHARACTER = /[\p{L}\p{N}\p{P}\p{S}]/u;

/** The length as the server counts it, which writes each character outside ASCII as an escape. */
export const sizeOf = (value) => JSON.stringify(value).replace(/[^\0-\x7f]/g, "\\u0000").length;

const isNumber = (value) => typeof value === "number" && Math.abs(value) < 1e30;
const isInt32 = (value) => value === (value | 0);
const isVector = (value, length) => Array.isArray(value) && value.length === length && value.every(isNumber);

function isFieldValue(value, depth = 2) {
  if (Array.isArray(value)) return depth > 0 && value.every((item) => isFieldValue(item, depth - 1));
  return isNumber(value) || typeof value === "string" || typeof value === "boolean";
}

/** `form` is the name of a type, or the length of a vector, where "0" stands for a single number. */
function hasForm(value, form) {
  switch (form) {
    case "bool":
      return typeof value === "boolean";
    case "int":
      return isInt32(value);
    case "str":
      return typeof value === "string";
    case "0":
      return isNumber(value);
    default:
      return isVector(value, Number(form));
  }
}

function isNamedValue(name, value) {
  return typeof name === "string" && isFieldValue(value) && sizeOf(value) <= LARGEST_VALUE;
}

/**
 * A message of the frame with only the members that the room takes, or null if the room would refuse it.
 * @returns {Record<string, any> | null}
 */
export function checked({ type, name, kind, value, text, position, heading, avatar }, { fields, kinds, avatars }) {
  switch (type) {
    case "move":
      return isVector(position, 3) && isNumber(heading) ? { type, position, heading } : null;
    case "say": {
      const line = typeof text === "string" ? text.slice(0, LONGEST_LINE) : "";
      return VISIBLE_CHARACTER.test(line) ? { type, text: line } : null;
    }
    case "gesture":
      return isInt32(value) && value > 0 && value <= LAST_GESTURE ? { type, value } : null;
    case "avatar":
      return typeof avatar === "string" && Object.hasOwn(avatars, avatar) ? { type, avatar } : null;
    case "field":
      return isNamedValue(name, value) && fields.includes(name) ? { type, name, value } : null;
    case "event":
      if (!isNamedValue(name, value) || name.length > LONGEST_EVENT_NAME) return null;
      return Object.hasOwn(kinds, kind) && hasForm(value, kinds[kind]) ? { type, name, kind, value } : null;
    default:
      return null;
  }
}
