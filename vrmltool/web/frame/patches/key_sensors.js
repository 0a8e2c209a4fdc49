// X_ITE gets a KeySensor as a PROTO of ours, which does nothing (language/dialects/extensions/library.wrl).
// This module finds the instances, and sends their eventOuts as X3D's clause 21.4.1 says.

import { PROCESS_EVENTS, X3D } from "../x3d.js";
import { override } from "./override.js";

const MARK = "vrmltool_KeySensor";
const FUNCTION_KEYS = Array.from({ length: 12 }, (_, index) => `F${index + 1}`);
// X3D numbers these keys from 1.
const ACTION_KEYS = [...FUNCTION_KEYS, "Home", "End", "PageUp", "PageDown"];
ACTION_KEYS.push("ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight");
const MODIFIERS = new Map(Object.entries({ Shift: "shiftKey", Control: "controlKey", Alt: "altKey" }));
const CONTROL_CHARACTERS = new Map(
  Object.entries({ Backspace: "\b", Tab: "\t", Enter: "\n", Escape: "\x1b", Delete: "\x7f" }),
);

/** @type {Set<WeakRef<any>>} */
const sensors = new Set();
/** @type {Map<string, KeyboardEvent>} */
const heldKeys = new Map();

override(X3D.X3DPrototypeInstance.prototype, "realize", function (realize) {
  realize();
  if (this.getBody()?.namedNodes.get(MARK)) sensors.add(new WeakRef(this));
});

function characterOf(key) {
  const isOneCharacter = [...key].length === 1;
  return isOneCharacter ? key : CONTROL_CHARACTERS.get(key);
}

function sendKey(sensor, { key, keyCode }, isDown) {
  const fields = sensor.getPredefinedFields();
  const send = (name, value) => fields.get(name)?.setValue(value);
  const phase = isDown ? "Press" : "Release";
  const character = characterOf(key);
  const isContacts = fields.get("keyPress").getTypeName() === "SFInt32";

  if (isContacts) {
    send(`key${phase}`, keyCode);
    if (character && isDown) send("character", character);
  } else if (character) {
    send(`key${phase}`, character);
  } else if (ACTION_KEYS.includes(key)) {
    send(`actionKey${phase}`, ACTION_KEYS.indexOf(key) + 1);
  }
  if (MODIFIERS.has(key)) send(MODIFIERS.get(key) + (isContacts ? "_changed" : ""), isDown);
  const isActive = heldKeys.size > 0;
  if (fields.get("isActive").getValue() !== isActive) send("isActive", isActive);
}

/** @param {KeyboardEvent} event */
function sendToAll(event, isDown) {
  if (isDown) heldKeys.set(event.code, event);
  else heldKeys.delete(event.code);
  for (const reference of sensors) {
    const sensor = reference.deref();
    if (!sensor) {
      sensors.delete(reference);
    } else if (sensor.getLive().getValue() && sensor.getField("enabled").getValue()) {
      sendKey(sensor, event, isDown);
      // An eventOut holds one value in a cascade, and several keys can come between two frames.
      sensor.getBrowser()[PROCESS_EVENTS]();
    }
  }
}

addEventListener("keydown", (event) => sendToAll(event, true), { capture: true });
addEventListener("keyup", (event) => sendToAll(event, false), { capture: true });
// The frame does not hear of a key that is released elsewhere.
addEventListener("blur", () => {
  for (const event of [...heldKeys.values()]) sendToAll(event, false);
});
