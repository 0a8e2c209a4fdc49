// Runs before any script of a page, and puts the player's frame on a clock that a test moves (see controlled.py).
// Until the test takes over, the world loads and gets its frames, but its time stands still.

/* exported controlTheClock */
function controlTheClock(epoch) {
  if (window === top) return;

  // X_ITE makes no frame unless time has passed, and a timestamp near 1e9 can just tell this much apart.
  const MOMENT = 0.002;
  const LONG_WAIT = 5000;
  const real = { Date, setTimeout: setTimeout.bind(window), clearTimeout: clearTimeout.bind(window) };
  const start = epoch * 1000;
  const frameRequests = new Map();
  const timers = new Map();
  let now = start; // All times here are in milliseconds.
  let lastId = 1e6; // The browser's own ids stay below this.
  let isLoading = true;
  let hasFramePlanned = false;
  let picture = null; // The pixels of the latest frame, if it was drawn.

  const player = () => document.getElementById("player")?.browser;
  const pause = (milliseconds) => new Promise((resolve) => real.setTimeout(resolve, milliseconds));

  /** Let the promises and messages that are ready run. A timeout would be held back for 4 ms. */
  function nextTask() {
    const { port1, port2 } = new MessageChannel();
    port2.postMessage(null);
    return new Promise((resolve) => (port1.onmessage = resolve));
  }

  window.Date = class extends real.Date {
    constructor(...values) {
      super(...(values.length ? values : [now]));
    }

    static now() {
      return now;
    }
  };

  function addTimer(callback, delay, period) {
    lastId += 1;
    timers.set(lastId, { callback, due: now + delay, period });
    if (isLoading && !period && delay >= LONG_WAIT) real.setTimeout(endWaitInLoading, Math.min(delay, 2 ** 30), lastId);
    return lastId;
  }

  /** The player's limits on waiting for a file have to run out, although the world's time stands still. */
  function endWaitInLoading(id) {
    const timer = timers.get(id);
    if (isLoading && timers.delete(id)) timer.callback();
  }

  // A timeout of no length only yields to other work, as X_ITE's reader of GIF files does.
  window.setTimeout = (callback, delay) => (delay > 0 ? addTimer(callback, delay) : real.setTimeout(callback));
  window.setInterval = (callback, period) => addTimer(callback, period, period);
  window.clearTimeout = window.clearInterval = (id) => timers.delete(id) || real.clearTimeout(id);
  window.cancelAnimationFrame = (id) => frameRequests.delete(id);
  window.requestAnimationFrame = (callback) => {
    lastId += 1;
    frameRequests.set(lastId, callback);
    if (isLoading && !hasFramePlanned) {
      hasFramePlanned = true;
      real.setTimeout(runLoadingFrame, 15);
    }
    return lastId;
  };

  function runLoadingFrame() {
    hasFramePlanned = false;
    if (isLoading) runFrame();
  }

  /** Run a function while the methods, each given as [owner, name], do nothing. */
  function without(methods, run) {
    const originals = methods.map(([owner, name]) => owner[name]);
    const put = ([owner, name], value) => Object.defineProperty(owner, name, { value, configurable: true });
    methods.forEach((method) => put(method, () => {}));
    try {
      run();
    } finally {
      methods.forEach((method, index) => put(method, originals[index]));
    }
  }

  function liftFrameRateLimit(browser) {
    if (Object.hasOwn(browser, "getBrowserOption")) return;
    const getOption = browser.getBrowserOption.bind(browser);
    const value = (name) => (name === "MaximumFrameRate" ? Infinity : getOption(name));
    Object.defineProperty(browser, "getBrowserOption", { value });
  }

  /**
   * Drawing is most of what a frame costs, and a frame that is not drawn still sends its events. Running timers send
   * theirs only at a tick, so that a Script that counts them does not also count the frames in which files load.
   */
  function runFrame({ isDrawn = false, isTick = false } = {}) {
    const browser = player();
    if (!browser || !frameRequests.size) return;
    liftFrameRateLimit(browser);
    const callbacks = [...frameRequests.values()];
    frameRequests.clear();
    now += MOMENT;
    const drawing = [[window.X3D.X3DLayerNode.prototype, "drawShapes"]];
    for (const buffer of browser.getFramebuffers()) drawing.push([buffer, "clear"], [buffer, "blit"]);
    const leftOut = isDrawn ? [] : drawing;
    if (!isTick) leftOut.push([browser.timeEvents(), "processInterests"]);
    without(leftOut, () => callbacks.forEach((callback) => callback(performance.now())));
    picture = isDrawn ? readCanvas(browser.getContext()) : null;
  }

  /** A screenshot may still show the frame before. The canvas holds its pixels only until this task ends. */
  function readCanvas(gl) {
    const { drawingBufferWidth: width, drawingBufferHeight: height } = gl;
    const pixels = new Uint8Array(width * height * 4);
    gl.bindFramebuffer(gl.FRAMEBUFFER, null);
    gl.readPixels(0, 0, width, height, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
    return { width, height, pixels };
  }

  function runTimersUntil(goal) {
    for (;;) {
      const due = [...timers].filter(([, timer]) => timer.due <= goal);
      if (!due.length) return;
      const [id, timer] = due.reduce((first, other) => (other[1].due < first[1].due ? other : first));
      now = Math.max(now, timer.due);
      if (timer.period) timer.due += timer.period;
      else timers.delete(id);
      timer.callback();
    }
  }

  /** Offline, a file arrives in no time. A file that has not come within the patience is not waited for again. */
  let patience = 15_000;
  async function waitForFiles() {
    await nextTask();
    while (player().getLoadingObjects().size > 0 && patience > 0) {
      await pause(30);
      patience -= 30;
      runFrame();
    }
  }

  window.clock = {
    /** Go to a time in seconds since load, with a frame at each multiple of the step. Only the last is drawn. */
    async advance(seconds, step) {
      isLoading = false;
      await waitForFiles();
      const goal = start + seconds * 1000;
      while (now < goal - 0.5) {
        const ticksDone = Math.floor((now - start + 0.5) / (step * 1000));
        const tick = Math.min(start + (ticksDone + 1) * step * 1000, goal);
        runTimersUntil(tick);
        now = Math.max(now, tick - MOMENT);
        if (player().timeEvents().getInterests().size) player().addBrowserEvent();
        runFrame({ isDrawn: tick > goal - 0.5, isTick: true });
        await waitForFiles();
      }
    },

    /** What the canvas shows now, as RGBA from the bottom row up, in Base64. */
    picture() {
      if (!picture) {
        player().addBrowserEvent();
        runFrame({ isDrawn: true });
      }
      return { ...picture, pixels: picture.pixels.toBase64() };
    },
  };
}
