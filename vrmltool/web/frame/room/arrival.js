// A newcomer whose spot is taken gets another, from which they see those who are there and are seen by them.
// Positions here are in metres and have +Y up.

import { browser } from "../browser.js";
import { pose, setPose } from "../navigation/pose.js";
import { hasWalked, start } from "../navigation/state.js";
import { castRay } from "../rays.js";
import { Rotation4, Vector3 } from "../x3d.js";
import { sendPose } from "./moves.js";
import { headingOf, orientationOf, toUpright, toWorld } from "./upright.js";

const LEAST_APART = 0.9;
const GAP_TO_WALL = 0.4;
const WAIST_BELOW_EYES = 0.8;
const HIGHEST_STEP = 0.3;
const FARTHEST_FLOOR = 1000;
const FARTHEST_NEIGHBOUR = 6;

// Each place is a distance from the taken spot, and an angle in degrees to the left of the way that one looks there.
// The first places ahead are within the view of a phone that is held upright.
const AHEAD = [[2.6, 12], [4, -12], [2.6, -12], [4, 12], [5.5, 0], [1.6, 14], [1.6, -14], [3.5, 35], [3.5, -35]];
const BESIDE = [[2, 60], [2, -60], [1.2, 90], [1.2, -90], [2.4, 90], [2.4, -90]];
const BEHIND = [[2.6, 166], [4, -166], [2.6, -166], [4, 166], [1.5, 150], [1.5, -150], [3, 130], [3, -130]];

const below = (point, depth) => new Vector3(point.x, point.y - depth, point.z);
const firstSurface = (from, to) => castRay(toWorld(from), toWorld(to), browser.currentScene.rootNodes);

function heightOfFloor(eyes) {
  const floor = firstSurface(eyes, below(eyes, FARTHEST_FLOOR));
  return floor ? toUpright(floor.point).y : null;
}

/** Whether one could walk straight from one place to another, which has a floor at the same height if the first has. */
function isWithinReach(from, to, floorHeight) {
  const pastEnd = to.copy().subtract(from).normalize().multiply(GAP_TO_WALL).add(to);
  if (firstSurface(from, pastEnd)) return false;
  if (firstSurface(below(from, WAIST_BELOW_EYES), below(pastEnd, WAIST_BELOW_EYES))) return false;
  if (floorHeight === null) return true;
  const heightThere = heightOfFloor(to);
  return heightThere !== null && Math.abs(heightThere - floorHeight) <= HIGHEST_STEP;
}

/** The first free place after some that are left for others, or the last one if there are too few, or else null. */
function freePlace(spot, heading, places, others, placesToLeave) {
  const floorHeight = browser.getCurrentViewer() === "WALK" ? heightOfFloor(spot) : null;
  const free = [];
  for (const [distance, degrees] of places) {
    const turn = new Rotation4(0, 1, 0, heading + (degrees * Math.PI) / 180);
    const place = turn.multVecRot(new Vector3(0, 0, -distance)).add(spot);
    const isTaken = [...others, ...free].some((other) => other.distance(place) < LEAST_APART);
    if (!isTaken && isWithinReach(spot, place, floorHeight)) free.push(place);
    if (free.length > placesToLeave) break;
  }
  return free.at(-1) ?? null;
}

function headingTowards(place, others) {
  const sum = new Vector3();
  for (const other of others) sum.add(other.copy().subtract(place).normalize());
  return Math.atan2(-sum.x, -sum.z);
}

/** @param {{position: number[]}[]} present These are the visitors who were in the room before this one. */
export function standApart(present) {
  // 1. See whether the spot is taken. A framed model has no room to stand in, and a world may forbid moving.
  const mode = browser.getCurrentViewer();
  if (hasWalked || start.framed || mode === "NONE") return;
  const { position, orientation } = pose();
  const spot = toUpright(position);
  const others = present.map((other) => toUpright(other.position));
  const onTheSpot = others.filter((other) => other.distance(spot) < LEAST_APART);
  if (!onTheSpot.length) return;

  // 2. Find a place. If several are on the spot, all but one have just come too, and will take the first places.
  const isExamining = mode === "EXAMINE";
  const places = isExamining ? BEHIND : [...AHEAD, ...BESIDE, ...BEHIND];
  const place = freePlace(spot, headingOf(orientation), places, others, onTheSpot.length - 1);
  if (!place) return;

  // 3. Face the others. One who examines a model goes on looking at it, past them.
  const neighbours = others.filter((other) => other.distance(spot) < FARTHEST_NEIGHBOUR);
  const nearerToSpot = neighbours.filter((other) => other.distance(spot) < place.distance(spot) - LEAST_APART);
  const facing = isExamining ? orientation : orientationOf(headingTowards(place, [spot, ...nearerToSpot]));
  setPose({ position: toWorld(place), orientation: facing });
  sendPose();
}
