// blaxxun's SharedZone, which joins a world's SharedEvents to the room and tells the world of the other visitors.

import { browser } from "../browser.js";
import { setup } from "../channel.js";
import { fieldOf } from "../fields.js";
import { X3D } from "../x3d.js";
import { cascade, cause, send } from "./messages.js";
import { sendGesture, setMyAvatar } from "./my_avatar.js";
import { upright } from "./upright.js";
import { assign, sameJson, sendEvent, toJson } from "./values.js";

const nameOf = (sharedEvent) => fieldOf(sharedEvent, "name", "SFString")?.valueOf();

/** Whether a SharedEvent only sends back what the room has just delivered. */
function isEcho(name, kind, value) {
  if (cause?.type !== "event" || cause.name !== name || cause.kind !== kind) return false;
  return kind === "time" || sameJson(cause.value, value);
}

function deliverTo(sharedEvent, { name, kind, value }) {
  if (nameOf(sharedEvent) !== name) return;
  const field = fieldOf(sharedEvent, `${kind}FromServer`);
  if (field) assign(field, value);
}

export class Zone {
  #node;
  #kinds;
  #persistentEvents;
  #isActive = new Map(); // For each SharedEvent that was ever added, this says whether it still counts.
  #listed = [];
  #others = new Map();

  /**
   * @param {any} node
   * @param {string[]} kinds
   * @param {ReadonlyMap<string, object>} persistentEvents A SharedEvent gets these messages when it is added.
   */
  constructor(node, kinds, persistentEvents) {
    this.#node = node;
    this.#kinds = kinds;
    this.#persistentEvents = persistentEvents;
  }

  /** An EXTERNPROTO gets the fields that it did not declare only when it is loaded, so this may be called again. */
  connect() {
    this.#replace(fieldOf(this.#node, "events", "MFNode") ?? []);
    this.#listen("events", "MFNode", (nodes) => this.#replace(nodes));
    this.#listen("events_added", "MFNode", (nodes) => this.#add(nodes));
    this.#listen("events_removed", "MFNode", (nodes) => this.#remove(nodes));
    this.#listen("sendToChat", "MFString", (lines) => {
      for (const text of lines) send({ type: "say", text });
    });
    this.#listen("myAvatarURL_changed", "SFString", setMyAvatar);
    this.#listen("myAvatarGestureToServer", "SFInt32", sendGesture);
  }

  deliver(message) {
    for (const [sharedEvent, isActive] of this.#isActive) {
      if (isActive) deliverTo(sharedEvent, message);
    }
  }

  sendEvent(name, value) {
    sendEvent(this.#node, name, value);
  }

  addVisitor({ visitor, name, position, heading }) {
    const [other] = browser.createVrmlFromString(setup.other);
    other.nickname = name;
    this.#others.set(visitor, other);
    this.moveVisitor({ visitor, position, heading });
    this.#announce("addAvatars", other);
  }

  moveVisitor({ visitor, position: [x, y, z], heading }) {
    const other = this.#others.get(visitor);
    if (!other) return;
    other.position = new X3D.SFVec3f(x, y, z);
    const { up } = upright();
    other.rotation = new X3D.SFRotation(up.x, up.y, up.z, heading);
  }

  removeVisitor(visitor) {
    const other = this.#others.get(visitor);
    if (!other) return;
    this.#others.delete(visitor);
    this.#announce("removeAvatars", other);
  }

  #listen(name, type, listener) {
    fieldOf(this.#node, name, type)?.addFieldCallback(this, listener);
  }

  #announce(eventIn, other) {
    fieldOf(this.#node, eventIn, "MFNode")?.setValue(new X3D.MFNode(other));
    fieldOf(this.#node, "avatars", "MFNode")?.setValue(new X3D.MFNode(...this.#others.values()));
    this.sendEvent("number_avatars", this.#others.size);
  }

  #add(nodes) {
    for (const sharedEvent of [...nodes]) {
      if (!sharedEvent) continue;
      for (const kind of this.#kinds) {
        const type = `SF${kind[0].toUpperCase()}${kind.slice(1)}`;
        const field = fieldOf(sharedEvent, `${kind}ToServer`, type);
        field?.addFieldCallback(this, () => this.#sendToRoom(sharedEvent, kind, toJson(field)));
      }
      if (this.#isActive.get(sharedEvent)) continue;
      this.#isActive.set(sharedEvent, true);
      for (const message of this.#persistentEvents.values()) {
        const deliver = () => deliverTo(sharedEvent, message);
        setTimeout(() => cascade(message, deliver));
      }
    }
  }

  #remove(nodes) {
    for (const sharedEvent of nodes) {
      if (this.#isActive.has(sharedEvent)) this.#isActive.set(sharedEvent, false);
    }
  }

  #replace(nodes) {
    const listed = [...nodes];
    this.#remove(this.#listed.filter((sharedEvent) => !listed.includes(sharedEvent)));
    this.#listed = listed;
    this.#add(listed);
  }

  #sendToRoom(sharedEvent, kind, value) {
    const name = nameOf(sharedEvent);
    if (this.#isActive.get(sharedEvent) && !isEcho(name, kind, value)) send({ type: "event", name, kind, value });
  }
}
