// Loading the frame's one world.

import { urlOf, useAvatars, useManifest } from "./addresses.js";
import { activeLayer, browser } from "./browser.js";
import { onMessage, post } from "./channel.js";
import { updateControls } from "./navigation/controls.js";
import { reportPlace, returnToPlace } from "./navigation/kept_place.js";
import { enterWorld, setStart, start } from "./navigation/state.js";
import { arriveAtStart, goHome, goToViewpoint } from "./navigation/viewpoints.js";
import { bindWrapped } from "./navigation/wrapped.js";
import { readScene, showScene, whenNextParsed } from "./patches/loading.js";
import { drawAvatars } from "./room/avatars.js";
import { sendPose } from "./room/moves.js";
import { myName, setMyName } from "./room/my_avatar.js";
import { attachRoom } from "./room/room.js";
import { useScriptLinks } from "./script_links.js";
import { scripts } from "./scripts/manager.js";
import { X3D } from "./x3d.js";

let isReady = false;

/** A part gets the light background that its pictures have. */
function showDefaultBackground([red, green, blue]) {
  const background = activeLayer().defaultBackground;
  background._skyColor = new X3D.MFColor(new X3D.SFColor(red, green, blue));
  background.setHidden(false);
}

/** Until the visitor has clicked a world within a page, the wheel scrolls that page. */
function leaveWheelToPage() {
  const keepFromPlayer = (event) => {
    if (!document.hasFocus()) event.stopPropagation();
  };
  addEventListener("wheel", keepFromPlayer, { capture: true });
}

/** Under `vrml view`, `live` has the place at which the visitor was in the last version, if there was one. */
async function load({ start: worldStart, viewpoint, shared, live, scriptLinks, isEmbedded, ...manifest }) {
  // 1. Take the start and the lists.
  post("loading");
  setStart(worldStart);
  useManifest(manifest);
  useScriptLinks(scriptLinks);
  if (isEmbedded) leaveWheelToPage();
  browser.setBaseURL(urlOf(manifest.world));
  setMyName(shared.name ?? myName);
  useAvatars(shared.avatars);

  // 2. Read the world, and connect it before it sends its first events.
  /** @type {() => void} */
  let finishRoom;
  whenNextParsed((parsed) => {
    finishRoom = attachRoom(parsed, shared);
  });
  const scene = await readScene(urlOf(manifest.world));
  finishRoom();
  await scripts.ready;

  // 3. Show the world, which starts its time, and place the visitor in it.
  await showScene(scene);
  await bindWrapped();
  await arriveAtStart();
  enterWorld();
  if (start.background?.length) showDefaultBackground(start.background);
  if (start.framed) goHome();
  if (live?.place) await returnToPlace(live.place);
  else if (viewpoint) goToViewpoint({ name: viewpoint, jump: true });
  drawAvatars();
  await browser.nextFrame();

  // 4. Tell the page and the room.
  updateControls();
  await browser.nextFrame();
  sendPose();
  isReady = true;
  post("ready");
  if (live) reportPlace();
}

// A node that contains itself overflows the stack in X_ITE's frame loop, outside any call of ours, and the loop ends.
addEventListener("error", ({ message }) => {
  const isOverflow = /call stack size|too much recursion/i.test(message);
  if (isOverflow && !isReady) post("failed", { why: "Its nodes contain themselves, or are nested too deeply." });
});

onMessage("load", (message) => load(message).catch((error) => post("failed", { why: error.message })));
