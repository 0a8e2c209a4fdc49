// Connects the room to the world and to the page's chat, and joins it.

import { Avatars } from "./avatars.js";
import { byId } from "./dom.js";
import { ANONYMOUS, askIdentity, knownIdentity, storeIdentity } from "./identity.js";
import { isMuted, showMessage } from "./people.js";
import { Room } from "./room.js";
import { fetchFile, ROOMS } from "./site.js";
import { isEmbedded } from "./windows.js";

const LONGEST_NAME = 100;

function showConnection(status) {
  byId("connection").textContent = status;
}

async function fetchRules() {
  const response = await fetchFile(ROOMS);
  return response.json();
}

/** A step that fails is reported on the console, so that the steps and the messages after it still count. */
function isolated(step) {
  try {
    step();
  } catch (error) {
    reportError(error);
  }
}

/** The page is loaded again, because a world's Scripts read the visitor's name when they start. */
function changeIdentity(identity) {
  storeIdentity(identity);
  const url = new URL(location.href);
  url.searchParams.delete("name");
  url.searchParams.delete("avatar");
  history.replaceState(null, "", url);
  location.reload();
}

/**
 * Call this before the world loads. The frame needs the result's `shared`, and its `join` is for when it is ready.
 * Its `pages` are the names of all the pages that play a world.
 * @param {import("./player.js").Player} player
 */
export async function prepareRoom(player, setup) {
  const site = await fetchRules();
  // A world within a page has no room for a chat, and must not ask for a name. Visitors meet on its full page.
  const served = Boolean(site.served) && !isEmbedded;
  const rules = { ...site, served, page: setup.page, fields: site.rooms[setup.page] ?? [] };
  const avatars = new Avatars(player, rules, fetchRules);
  let identity = knownIdentity();

  function provideAvatars(message) {
    for (const { avatar } of [message, ...(message.present ?? [])]) {
      if (avatar) avatars.provide(avatar);
    }
  }

  function receive(message) {
    if (isMuted(message)) return;
    isolated(() => showMessage(message));
    isolated(() => provideAvatars(message));
    player.send("room", { message });
  }

  const room = new Room(rules, receive, showConnection);
  player.on("room", ({ message }) => room.send(Object(message)));
  byId("chat").addEventListener("submit", (event) => {
    event.preventDefault();
    room.send({ type: "say", text: byId("words").value });
    byId("words").value = "";
  });
  byId("change").addEventListener("click", async () => {
    const wanted = await askIdentity(await avatars.readAgain(), identity);
    const isChanged = wanted && (wanted.name !== identity.name || wanted.avatar !== identity.avatar);
    if (isChanged) changeIdentity(wanted);
    else player.focus();
  });

  async function join() {
    if (!served) {
      room.join("visitor", "");
      return;
    }
    const isAsked = !identity;
    identity ??= (await askIdentity(rules.avatars)) ?? ANONYMOUS;
    storeIdentity(identity);
    byId("talk").hidden = false;
    byId("people-button").hidden = false;
    room.join(identity.name.slice(0, LONGEST_NAME), avatars.has(identity.avatar) ? identity.avatar : "");
    if (isAsked) player.focus();
  }

  const shared = {
    fields: rules.fields,
    kinds: Object.keys(site.kinds),
    avatars: Object.keys(site.avatars),
    name: identity?.name,
    mostKept: site.limits.mostKept,
    isServed: served,
  };
  return { shared, join, pages: new Set(Object.keys(site.rooms)) };
}
