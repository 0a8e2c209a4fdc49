// When a world in one of the site's own pages starts and stops. It waits until it is in view. Browsers allow 8 to 16
// WebGL contexts and then take away the oldest, so the worlds of one page make room for each other.
//
// The worlds' pages have one origin and one thread, and read each other's state from the data of their bodies:
// `playing`, `inView`, and `lastUsed`, which is the time at which a world was last started, entered or seen.

import { byId } from "./dom.js";
import { framesWithin, windowsUpward } from "./windows.js";

const MOST_PLAYING = 8;
const MILLISECONDS_IN_VIEW = 200; // A world that the visitor only scrolls past does not start.

const state = document.body.dataset;

function markUsed() {
  state.lastUsed = String(Date.now());
}

/** The bodies of the worlds that play, with those first that the visitor would miss least. */
function playingWorlds() {
  const bodies = framesWithin(windowsUpward().at(-1)).map((frame) => frame.contentDocument?.body);
  const playing = bodies.filter((body) => body?.matches(".world[data-playing]:not([data-state=failed])"));
  playing.sort((one, other) => Number(one.dataset.lastUsed) - Number(other.dataset.lastUsed));
  const isInView = (body) => "inView" in body.dataset;
  return [...playing.filter((body) => !isInView(body)), ...playing.filter(isInView)];
}

/** Stop another world if that is needed, and return whether there is room. Only a click stops a world that is in view. */
function makeRoom(isClick) {
  const playing = playingWorlds();
  if (playing.length < MOST_PLAYING) return true;
  const [body] = playing;
  if ("inView" in body.dataset && !isClick) return false;
  // Loading a page again frees all that it holds, and it then waits as it did at first.
  delete body.dataset.playing;
  body.ownerDocument.location.reload();
  return true;
}

/** @returns {Promise<void>} */
export function whenWanted() {
  return new Promise((resolve) => {
    let timer;

    function tryToStart(isClick) {
      if (!makeRoom(isClick)) {
        byId("play").hidden = false;
        return;
      }
      clearInterval(timer);
      byId("play").hidden = true;
      delete state.waiting;
      state.playing = "";
      markUsed();
      resolve();
    }

    const observer = new IntersectionObserver((entries) => {
      const isInView = entries.at(-1).isIntersecting;
      document.body.toggleAttribute("data-in-view", isInView);
      markUsed();
      clearInterval(timer);
      if (isInView && "waiting" in state) timer = setInterval(() => tryToStart(false), MILLISECONDS_IN_VIEW);
    });

    state.waiting = "";
    observer.observe(document.body);
    byId("play").addEventListener("click", () => tryToStart(true));
    addEventListener("blur", markUsed); // The keyboard passes from this page to its player.
  });
}
