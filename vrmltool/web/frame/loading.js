// Loading a world, or the next version of it.

import { urlOf, useAvatars, useManifest } from "./addresses.js";
import { activeLayer, browser } from "./browser.js";
import { onMessage, post } from "./channel.js";
import { forgetFiles } from "./files.js";
import { updateControls } from "./navigation/controls.js";
import { pose, setPose } from "./navigation/pose.js";
import { enterWorld, isInWorld, leaveWorld, start } from "./navigation/state.js";
import { goHome, goToViewpoint } from "./navigation/viewpoints.js";
import { bindWrapped } from "./navigation/wrapped.js";
import { readScene, showScene, whenNextParsed } from "./patches/loading.js";
import { drawAvatars } from "./room/avatars.js";
import { sendPose } from "./room/moves.js";
import { myName, setMyName } from "./room/my_avatar.js";
import { attachRoom } from "./room/room.js";
import { resetScripts, scripts } from "./scripts/manager.js";
import { X3D } from "./x3d.js";

let sharing; // The fields, kinds of event and avatars of the room, which a next version keeps.
let lastLoad = Promise.resolve();

/** A part gets the light background that its pictures have. */
function showDefaultBackground([red, green, blue]) {
  const background = activeLayer().defaultBackground;
  background._skyColor = new X3D.MFColor(new X3D.SFColor(red, green, blue));
  background.setHidden(false);
}

/** Without a `start`, the message is for the next version of the same world. */
async function load({ start: newStart, viewpoint, shared, ...manifest }) {
  // 1. Note where the visitor is, if they are to stay there, and leave the old world.
  const keepsPlace = isInWorld && !newStart;
  const keptPose = keepsPlace ? pose() : null;
  const keptViewpoint = keepsPlace ? activeLayer().getViewpoint().getName() : "";
  leaveWorld(newStart ?? start);
  resetScripts();
  post("loading");

  // 2. Take the new lists, and forget the old files.
  useManifest(manifest);
  forgetFiles();
  X3D.FileLoader.sceneCache.clear();
  browser.setBaseURL(urlOf(manifest.world));
  sharing = shared ?? sharing;
  setMyName(shared?.name ?? myName);
  useAvatars(sharing.avatars);

  // 3. Read the world, and connect it before it sends its first events.
  /** @type {() => void} */
  let finishRoom;
  whenNextParsed((parsed) => {
    finishRoom = attachRoom(parsed, sharing);
  });
  const scene = await readScene(urlOf(manifest.world));
  finishRoom();
  await scripts.ready;

  // 4. Show the world, which starts its time, and place the visitor in it.
  await showScene(scene);
  await bindWrapped();
  enterWorld();
  if (start.background?.length) showDefaultBackground(start.background);
  if (start.framed) goHome();
  const viewpointName = keptViewpoint || viewpoint;
  if (viewpointName) goToViewpoint({ name: viewpointName, jump: true });
  drawAvatars();
  await browser.nextFrame();
  if (keptPose) setPose(keptPose);

  // 5. Tell the page and the room.
  updateControls();
  await browser.nextFrame();
  sendPose();
  post("ready");
}

onMessage("load", (message) => {
  const thisLoad = lastLoad.then(() => load(message));
  lastLoad = thisLoad.catch((error) => post("failed", { why: error.message }));
});
