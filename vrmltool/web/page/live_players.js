// Under `vrml view`, each version of a world gets a player of its own, so nothing that a save breaks outlasts it.
// The next player starts before it is needed, and loads behind the one that is shown.

import { Player } from "./player.js";

const SECONDS_TO_ANSWER = 2;
const SECONDS_TO_ANSWER_WHILE_LOADING = 10; // A large world that loads also blocks the process for a while.
const MILLISECONDS_BETWEEN_PINGS = 250;

/** @type {Player | null} */
let shown = null;
/** @type {Player | null} */
let loading = null;
/** @type {Player | null} */
let spare = null;

/** Where the visitor was last, as frame/navigation/kept_place.js reports it. Only the next frame reads it. */
export let place = null;

export const isAnyShown = () => shown !== null;

export function closePlayers() {
  for (const player of [shown, loading, spare]) player?.close();
  shown = loading = spare = null;
}

/** A browser may run all the frames in one process, and then one that hangs would block the next. */
export async function closePlayersIfStuck() {
  loading?.close();
  loading = null;
  const asked = shown;
  const isStuck = asked && !(await asked.answersWithin(SECONDS_TO_ANSWER));
  if (isStuck && asked === shown) closePlayers();
}

/**
 * The shown world may begin to hang after its last answer, and `player` would then never be ready.
 * Resolves to whether that happened. All the players are then closed, so the version has to be played again.
 */
export async function closePlayersIfBlocked(player) {
  while (shown && player === loading) {
    const hasAnswered = await shown.answersWithin(SECONDS_TO_ANSWER_WHILE_LOADING);
    if (!hasAnswered && player === loading) {
      closePlayers();
      return true;
    }
    await new Promise((resolve) => setTimeout(resolve, MILLISECONDS_BETWEEN_PINGS));
  }
  return false;
}

function bringForward(player, playerFiles) {
  if (player === shown) return;
  shown?.close();
  shown = player;
  loading = null;
  player.setInert(false);
  player.on("place", (message) => {
    place = message.place;
  });
  spare = new Player();
  spare.setInert(true);
  spare.start(playerFiles).catch(() => {}); // The version that gets this player reports the failure.
}

/** The player for the next version, which takes the place of the last one when it is ready. */
export function nextPlayer(playerFiles) {
  const player = spare ?? new Player();
  spare = null;
  loading = player;
  shown?.removeListeners();
  player.on("ready", () => bringForward(player, playerFiles));
  player.on("stopped", closePlayers);
  return player;
}
