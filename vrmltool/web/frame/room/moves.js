// Telling the room where this visitor is.

import { pose } from "../navigation/pose.js";
import { isInWorld } from "../navigation/state.js";
import { send } from "./messages.js";
import { headingOf } from "./upright.js";
import { sameJson } from "./values.js";

const MILLISECONDS_BETWEEN_MOVES = 100;

let lastMove;

const rounded = (number) => Math.round(number * 1000) / 1000;

export function sendPose() {
  if (!isInWorld) return;
  const { position, orientation } = pose();
  const heading = headingOf(orientation);
  const move = { type: "move", position: [...position].map(rounded), heading: rounded(heading) };
  if (sameJson(move, lastMove)) return;
  lastMove = move;
  send(move);
}

setInterval(sendPose, MILLISECONDS_BETWEEN_MOVES);
