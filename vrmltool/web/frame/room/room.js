// The world's end of a room, which hands each message to the zone, a shared field or the avatars.
// It follows the rules of docs/multi-user.md, as runtime/simulation/sharing does.

import { onMessage } from "../channel.js";
import { fieldOf, namedNode } from "../fields.js";
import { startWorldTime } from "../patches/timers.js";
import { standApart } from "./arrival.js";
import { updateAvatars } from "./avatars.js";
import { cascade } from "./messages.js";
import { myName, setMyName } from "./my_avatar.js";
import { SharedField } from "./shared_field.js";
import { setClock } from "./values.js";
import { Zone } from "./zone.js";

let myNumber = 0;
/** @type {Zone | null} */
let zone = null;
/** @type {Map<string, SharedField>} */
const sharedFields = new Map();
const visitorNames = new Map();
const persistentEvents = new Map();
let mostPersistentEvents = 0;

/** Connect a world that has been parsed. Call the result once its Inlines and EXTERNPROTOs have been loaded too. */
export function attachRoom(scene, { fields, kinds, mostKept, isServed }) {
  mostPersistentEvents = mostKept;
  const zoneNode = namedNode(scene, "SharedZone");
  zone = zoneNode ? new Zone(zoneNode, kinds, persistentEvents) : null;
  zone?.sendEvent("myAvatarName", myName);
  sharedFields.clear();

  function connect() {
    zone?.connect();
    const unconnected = fields.filter((name) => !sharedFields.has(name));
    for (const name of unconnected) {
      const dot = name.lastIndexOf(".");
      const node = namedNode(scene, name.slice(0, dot));
      const field = fieldOf(node, name.slice(dot + 1));
      if (field?.isOutput()) sharedFields.set(name, new SharedField(name, field));
    }
  }

  connect();
  return () => {
    connect();
    startWorldTime(isServed);
  };
}

/** What a message of each type does in the world. Each runs as one cascade. */
const EFFECTS = {
  field(message, isOwn) {
    sharedFields.get(message.name)?.receive(message, isOwn);
  },
  superseded({ name }) {
    sharedFields.get(name)?.settleOwnChange();
  },
  event(message) {
    zone?.deliver(message);
  },
  say({ visitor, text }) {
    const speaker = visitorNames.get(visitor) ?? myName;
    zone?.sendEvent("groupChat", [`${speaker}: ${text}`]);
  },
  gesture({ value }, isOwn) {
    if (isOwn) zone?.sendEvent("myAvatarGestureFromServer", value);
  },
  join(message, isOwn) {
    if (!isOwn) zone?.addVisitor(message);
  },
  leave({ visitor }) {
    zone?.removeVisitor(visitor);
  },
};

/** Another visitor can make up any number of names, so the frame keeps no more of them than the room does. */
function keepEvent(message) {
  const key = `${message.kind} ${message.name}`;
  if (persistentEvents.has(key) || persistentEvents.size < mostPersistentEvents) persistentEvents.set(key, message);
}

function receive(message) {
  const { type, visitor, name } = message;
  const isOwn = visitor === myNumber;
  if (type === "join") visitorNames.set(visitor, name);
  if (!isOwn) updateAvatars(message);
  if (type === "event" && name.startsWith("P_")) keepEvent(message);
  const effect = EFFECTS[type];
  if (type === "move") zone?.moveVisitor(message);
  else if (effect) cascade(message, () => effect(message, isOwn));
  if (type === "leave") visitorNames.delete(visitor);
}

function removeAllVisitors() {
  for (const visitor of [...visitorNames.keys()]) receive({ type: "leave", visitor });
}

function receiveWelcome(welcome) {
  const isNewcomer = myNumber === 0;
  removeAllVisitors();
  myNumber = welcome.visitor;
  setClock(welcome.time);
  setMyName(welcome.name);
  for (const [name, field] of sharedFields) field.unconfirmed = welcome.unconfirmed.includes(name) ? 1 : 0;
  zone?.sendEvent("myAvatarName", welcome.name);
  for (const message of [...welcome.present, ...welcome.kept]) {
    try {
      receive(message);
    } catch (error) {
      reportError(error); // The messages that follow still count.
    }
  }
  if (isNewcomer && welcome.present.length) standApart(welcome.present);
}

onMessage("room", ({ message }) => {
  if (message.type === "welcome") receiveWelcome(message);
  else if (message.type === "alone") removeAllVisitors();
  else receive(message);
});
