// Under `vrml view`: a world's page shows each version that is saved.

import { byId } from "./dom.js";
import { showDiagnostics, showStale } from "./live_panel.js";
import { closePlayers, closePlayersIfBlocked, closePlayersIfStuck, isAnyShown, nextPlayer, place } from "./live_players.js";
import { fetchPage, listen, SERVER_STOPPED } from "./live_socket.js";

function showTexts(page) {
  document.title = page.title;
  document.querySelector("h1").textContent = page.title;
  for (const id of ["about", "about-button"]) byId(id).replaceChildren(...page.getElementById(id).childNodes);
}

/**
 * The first version is also played on the server's word, so that no save can come between the page and its socket.
 * @param {(player: import("./player.js").Player, setup: any, live: object) => unknown} play
 * @param {(state: string, why?: string) => void} setState
 */
export function watch(play, setState) {
  let current = null; // The status of the version that the page shows or loads.

  async function show(status) {
    current = status;
    const [page] = await Promise.all([fetchPage(), closePlayersIfStuck()]);
    if (status !== current) return;
    if (!page) {
      current = null;
      return;
    }
    showTexts(page);
    const setup = JSON.parse(page.getElementById("setup").textContent);
    if (!setup) {
      closePlayers();
      setState("failed", page.getElementById("reason").textContent);
      return;
    }
    if (!isAnyShown()) setState("loading");
    const player = nextPlayer(setup.player);
    play(player, setup, { place });
    const wasBlocked = await closePlayersIfBlocked(player);
    if (wasBlocked && status === current) show(status);
  }

  function receiveVersion(status) {
    // An old world may always have had syntax errors. A save is broken if it adds some.
    const addsFaults = status.syntaxErrors > current?.syntaxErrors || status.unreadable > current?.unreadable;
    if (isAnyShown() && addsFaults) {
      showStale("The last save is broken, so the scene is still the one from before it.");
      return;
    }
    showStale("");
    if (status.version !== current?.version) show(status);
  }

  function receiveTrouble(why, label) {
    showDiagnostics(null);
    showStale(why, label);
    if (isAnyShown()) return;
    closePlayers();
    current = null;
    setState("failed", why);
  }

  listen((message) => {
    if (message.diagnostics) showDiagnostics(message.diagnostics);
    else if (message.isStopped) receiveTrouble(SERVER_STOPPED, "Not live");
    else if (message.trouble) receiveTrouble(message.trouble, "Cannot read");
    else receiveVersion(message);
  });
}
