// A world's page: it starts the player, and connects the controls to it.

import { showModes, showProgress } from "./controls.js";
import { byId, showPanel, text } from "./dom.js";
import { whenWanted } from "./embedded.js";
import { collectFaults } from "./faults.js";
import { showDescription } from "./hint.js";
import { prepareRoom } from "./joining.js";
import { followLink } from "./links.js";
import "./notes.js";
import { closeNotice } from "./notice.js";
import { Player } from "./player.js";
import { fetchFile, holdsItsFiles } from "./site.js";
import { connectSound } from "./sound.js";
import { goByKey, goToViewpoint, showUnknownViewpoint, showViewpoints, START, viewpointIn } from "./viewpoints.js";
import { isEmbedded } from "./windows.js";

/** @type {Player | null} */
let player = null;

function setState(state, why = "") {
  document.body.dataset.state = state;
  byId("reason").textContent = why;
}

/** Where the visitor starts. Without that file, the world starts at its own viewpoint. */
async function fetchStart(setup) {
  try {
    const response = await fetchFile(setup.start);
    return await response.json();
  } catch {
    return {};
  }
}

/** Add the list of all that the site has, which a script may ask for by a name that it puts together. */
async function addSiteList(setup) {
  setup.site = { files: {}, links: {}, aliases: {} };
  if (!setup.siteList) return;
  const response = await fetchFile(setup.siteList);
  setup.site = await response.json();
}

/** Make this the player that the controls steer, and show what it reports. */
function connect(newPlayer) {
  player = newPlayer;
  collectFaults(player);
  player.on("failed", ({ why }) => setState("failed", text(why, 1000)));
  player.on("stopped", () => {
    player = null;
  });
  player.on("viewpoints", showViewpoints);
  player.on("unknownViewpoint", showUnknownViewpoint);
  player.on("key", ({ key }) => (key === "Escape" ? closeAll() : goByKey(player, key)));
  player.on("modes", showModes);
  player.on("describe", showDescription);
  player.on("progress", showProgress);
  player.on("ready", () => setState("ready"));
}

/**
 * Under `vrml view`, `live` has the place at which the visitor was in the last version.
 * @param {Player} newPlayer
 * @param {{place: object | null}} [live]
 */
async function play(newPlayer, setup, live) {
  connect(newPlayer);
  try {
    const [start, room] = await Promise.all([
      fetchStart(setup),
      prepareRoom(player, setup),
      addSiteList(setup),
      player.start(setup.player),
    ]);
    if (newPlayer !== player) return; // A later save has overtaken this one.
    if (start.refused) throw new Error(start.refused);
    const ready = new Promise((resolve) => player.on("ready", resolve));
    player.on("link", (link) => followLink(player, setup, room.pages, link));
    connectSound(player);
    player.load(setup, { start, viewpoint: viewpointIn(), shared: room.shared, live, isEmbedded });
    await ready;
    await room.join();
    // The frame takes the keyboard some time after it is told to, and would take it from a prompt that opened meanwhile.
    if (!isEmbedded && document.activeElement === document.body) player?.focus();
  } catch (error) {
    newPlayer.stop(error.message);
  }
}

/** Close the notice and the panels. If one of them had the keyboard, the world gets it. */
function closeAll() {
  const hadKeyboard = document.activeElement.closest("#notice, .panel");
  closeNotice();
  showPanel(null, true); // This opens none, and so closes all.
  if (hadKeyboard) player?.focus();
}

function connectPanels() {
  for (const button of document.querySelectorAll("button[aria-controls]")) {
    const id = button.getAttribute("aria-controls");
    button.addEventListener("click", () => showPanel(id, byId(id).hidden));
  }
  byId("notice").querySelector("button").addEventListener("click", () => {
    closeNotice();
    player?.focus();
  });
}

/** These keys also work while the page has the keyboard, unless a list, a field or a panel needs them. */
function connectKeys() {
  addEventListener("keydown", (event) => {
    if (event.key === "Escape") closeAll();
    const isFree = document.activeElement.matches("body, .bar button") && !document.querySelector(".panel:not([hidden])");
    const isPlain = !(event.repeat || event.ctrlKey || event.altKey || event.metaKey);
    if (isFree && isPlain) goByKey(player, event.key);
  });
}

function connectButtons() {
  byId("start").addEventListener("click", () => goToViewpoint(player, START));
  for (const id of ["start", "sound"]) {
    // After a click with the mouse, the arrow keys should move the visitor. A key's click has no count.
    byId(id).addEventListener("click", ({ detail: count }) => {
      if (count) player?.focus();
    });
  }
}

/** After a choice with the mouse, the arrow keys should move the visitor. A keyboard user stays in the list. */
function connectList(select, choose) {
  let isPointing = false;
  select.addEventListener("pointerdown", () => {
    isPointing = true;
  });
  select.addEventListener("keydown", () => {
    isPointing = false;
  });
  select.addEventListener("change", () => {
    choose(select.value);
    if (isPointing) player?.focus();
  });
}

function removeStillIfBroken() {
  const still = byId("still");
  if (!still) return;
  if (still.complete && !still.naturalWidth) still.remove();
  still.addEventListener("error", () => still.remove());
}

connectPanels();
connectKeys();
connectButtons();
connectList(byId("modes"), (mode) => player?.send("mode", { mode }));
connectList(byId("viewpoints"), (name) => goToViewpoint(player, name));
addEventListener("hashchange", () => {
  closeNotice();
  goToViewpoint(player, viewpointIn());
});
removeStillIfBroken();
if (isEmbedded && document.body.dataset.state === "loading") await whenWanted();

if ("live" in document.body.dataset) {
  const { watch } = await import("./live.js");
  watch(play, setState);
} else if (holdsItsFiles || location.protocol !== "file:") {
  // arrival.js says what a page on disk needs.
  const setup = JSON.parse(byId("setup").textContent);
  if (setup) play(new Player(), setup);
}
