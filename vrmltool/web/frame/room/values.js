// Field values as the room carries them. Times pass by the server's clock, because the visitors' clocks differ.

import { fieldOf } from "../fields.js";
import { X3D } from "../x3d.js";

const LEAST_DATE = 1e8; // A smaller time is a duration, or was written with no date in mind.
const LEAST_CLOCK_OFFSET = 2; // A smaller difference, in seconds, is only the time that the message took.

let clockOffset = 0;

/** @param {number} serverTime */
export function setClock(serverTime) {
  const offset = serverTime - Date.now() / 1000;
  clockOffset = Math.abs(offset) < LEAST_CLOCK_OFFSET ? 0 : offset;
}

export const sameJson = (first, second) => JSON.stringify(first) === JSON.stringify(second);

const isDate = (field, value) => field instanceof X3D.SFTime && value > LEAST_DATE;
const asPlain = (value) => (typeof value === "object" ? [...value].map(asPlain) : value);

export function toJson(field) {
  const value = asPlain(field.valueOf());
  return isDate(field, value) ? value + clockOffset : value;
}

/** Set a field to a value from the room. A value of another type is ignored. */
export function assign(field, value) {
  const FieldType = field.constructor;
  const SingleType = X3D[field.getTypeName().replace("MF", "SF")];
  const example = new SingleType().valueOf();
  const asTyped = (item) => (Array.isArray(item) ? new SingleType(...item) : item);

  function fits(item) {
    if (typeof example !== "object") return typeof item === typeof example;
    return Array.isArray(item) && item.length === [...example].length && item.every(Number.isFinite);
  }

  if (field instanceof X3D.X3DArrayField) {
    if (Array.isArray(value) && value.every(fits)) field.setValue(new FieldType(...value.map(asTyped)));
  } else if (fits(value)) {
    field.setValue(isDate(field, value) ? value - clockOffset : asTyped(value));
  }
}

/** Send a value to a node, if the node has an eventIn of that name. */
export function sendEvent(node, name, value) {
  const field = fieldOf(node, name);
  if (field?.isInput()) assign(field, value);
}
