// Telling the room where this visitor is.

import { pose } from "../navigation/pose.js";
import { isInWorld } from "../navigation/state.js";
import { Vector3 } from "../x3d.js";
import { send } from "./messages.js";
import { sameJson } from "./values.js";

const MILLISECONDS_BETWEEN_MOVES = 100;

let lastMove;

const rounded = (number) => Math.round(number * 1000) / 1000;

export function sendPose() {
  if (!isInWorld) return;
  const { position, orientation } = pose();
  const right = orientation.multVecRot(new Vector3(1, 0, 0));
  const heading = Math.atan2(-right.z, right.x);
  const move = { type: "move", position: [...position].map(rounded), heading: rounded(heading) };
  if (sameJson(move, lastMove)) return;
  lastMove = move;
  send(move);
}

setInterval(sendPose, MILLISECONDS_BETWEEN_MOVES);
