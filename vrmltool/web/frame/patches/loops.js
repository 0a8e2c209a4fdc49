// X_ITE never breaks a loop that leads through a Script (4.10.4). Here such a loop is broken only after some turns,
// because an eventOut may also be sent more than once through fan-in, and then its last value has to arrive.

import { X3D } from "../x3d.js";
import { override } from "./override.js";

/** The name of the browser's method that runs a cascade. */
export const PROCESS_EVENTS = Symbol.for("X_ITE.X3DRoutingContext.processEvents");
const MOST_TURNS = 20;

const timesSent = new Map();

// The count starts again with each cascade.
override(X3D.X3DBrowser.prototype, PROCESS_EVENTS, (processEvents) => {
  processEvents();
  timesSent.clear();
});

// An eventOut that has been sent too often in this cascade is dropped.
override(X3D.Script.prototype, "addEvent", (addEvent, field) => {
  if (field.isOutput() && !field.isTainted()) {
    const times = (timesSent.get(field) ?? 0) + 1;
    timesSent.set(field, times);
    if (times > MOST_TURNS) return;
  }
  addEvent(field);
});
