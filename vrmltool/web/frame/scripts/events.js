// Putting a Script's events into X_ITE's queue. X_ITE's own `setValue` would merge two events to one field.

import { browser } from "../browser.js";
import { X3D } from "../x3d.js";
import { isInstance } from "./interfaces.js";

const MOST_WAITING = 10000;

/** Events for instances of an EXTERNPROTO whose file is still on its way, which would be lost. */
let waiting = [];

/** X_ITE takes an event's value from the field that started it. This stands in for that field. */
export const eventWith = (value) => X3D.Events.create({ getValue: () => value });

const isLoading = (node) => isInstance(node) && !node.getBody() && !hasFailed(node);
const hasFailed = (node) => node.getProtoNode().checkLoadState?.() === X3D.X3DConstants.FAILED_STATE;

/** Send an event straight to a field of any node. */
export function post(node, field, value) {
  if (isLoading(node) && !field.isInitializable()) {
    if (waiting.length < MOST_WAITING) waiting.push([node, field, value]);
  } else {
    node.addEventObject(field, eventWith(value));
  }
}

/** Call a function when the events that are queued now have had their turn. */
export function inTurn(processEvent) {
  browser.addTaintedField({ processEvent });
  browser.addBrowserEvent();
}

export function postWaiting() {
  if (!waiting.length) return;
  const events = waiting;
  waiting = [];
  for (const [node, field, value] of events) post(node, field, value);
}

/** Whether routes could bring an event to a node, if each node on the way passed it on by all its eventOuts. */
export function leadsTo(start, goal) {
  const fields = new Set([start]);
  const nodes = new Set();
  for (const field of fields) {
    for (const target of field.getFieldInterests()) {
      for (const node of target.getParents()) {
        if (node === goal) return true;
        if (nodes.has(node) || !(node instanceof X3D.X3DBaseNode)) continue;
        nodes.add(node);
        for (const next of node.getFields()) fields.add(next);
      }
    }
  }
  return false;
}
