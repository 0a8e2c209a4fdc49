// Connects the room to the world and to the page's chat, and joins it.

import { byId } from "./dom.js";
import { askIdentity, knownIdentity, storedIdentity, storeIdentity } from "./identity.js";
import { isMuted, showMessage } from "./people.js";
import { Room } from "./room.js";
import { fetchFile } from "./site.js";

const LONGEST_NAME = 100;

function showConnection(status) {
  byId("connection").textContent = status;
}

async function changeIdentity(avatars) {
  storeIdentity(await askIdentity(avatars, storedIdentity()));
  const url = new URL(location.href);
  url.searchParams.delete("name");
  history.replaceState(null, "", url);
  location.reload();
}

/**
 * Call this before the world loads. The frame needs the result's `shared`, and its `join` is for when it is ready.
 * @param {import("./player.js").Player} player
 */
export async function prepareRoom(player, setup) {
  const response = await fetchFile("vrmltool/rooms.json");
  const site = await response.json();
  const rules = { ...site, page: setup.page, fields: site.rooms[setup.page] ?? [] };

  function receive(message) {
    if (isMuted(message)) return;
    showMessage(message);
    for (const { avatar } of [message, ...(message.present ?? [])]) {
      if (avatar) player.allow(site.avatars[avatar]);
    }
    player.send("room", { message });
  }

  const room = new Room(rules, receive, showConnection);
  player.on("room", ({ message }) => room.send(Object(message)));
  byId("chat").addEventListener("submit", (event) => {
    event.preventDefault();
    room.send({ type: "say", text: byId("words").value });
    byId("words").value = "";
  });
  byId("change").addEventListener("click", () => changeIdentity(site.avatars));

  const known = knownIdentity();

  async function join() {
    if (!site.served) {
      room.join("visitor", "");
      return;
    }
    const { name, avatar } = known ?? (await askIdentity(site.avatars));
    storeIdentity({ name, avatar });
    byId("talk").hidden = false;
    byId("people-button").hidden = false;
    room.join(name.slice(0, LONGEST_NAME), Object.hasOwn(site.avatars, avatar) ? avatar : "");
    if (!known) player.focus();
  }

  const shared = {
    fields: rules.fields,
    kinds: Object.keys(site.kinds),
    avatars: Object.keys(site.avatars),
    name: known?.name,
    isServed: Boolean(site.served),
  };
  return { shared, join };
}
