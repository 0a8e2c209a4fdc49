// Runs in the player's frame before any other script, and times the Scripts of a world (see scripts.py).

/** The release ran Scripts in X_ITE's own engine. This gives it the counter that today's engine keeps for itself. */
function countTimeOfOldScripts({ Script }, browser) {
  browser.scriptMilliseconds = 0;
  let depth = 0;
  for (const name of ["call__", "set_field__"]) {
    const original = Script.prototype[name];
    function value(...values) {
      const started = performance.now();
      depth += 1;
      const promise = original.apply(this, values);
      depth -= 1;
      if (!depth) browser.scriptMilliseconds += performance.now() - started;
      return promise;
    }
    Object.defineProperty(Script.prototype, name, { value });
  }
}

/** Drawing, and the drawing by which X_ITE finds the ground, would make the frame wait for the software renderer. */
function drawNothing({ X3DLayerNode, Layer }, browser) {
  for (const name of ["drawShapes", "collide", "gravitate"]) {
    for (const { prototype } of [X3DLayerNode, Layer]) {
      Object.defineProperty(prototype, name, { value: () => {}, configurable: true, writable: true });
    }
  }
  browser.setBrowserOption("Gravity", 0);
}

if (window !== top) {
  // When the frame asks for its first file, the player has been made, and no Script has started yet.
  const { postMessage } = MessagePort.prototype;
  MessagePort.prototype.postMessage = function (message) {
    if (message?.type === "file") {
      MessagePort.prototype.postMessage = postMessage;
      const { browser } = document.getElementById("player");
      if (!("scriptMilliseconds" in browser)) countTimeOfOldScripts(window.X3D, browser);
      drawNothing(window.X3D, browser);
    }
    postMessage.call(this, message);
  };

  /** Run the world on to a time, and return the milliseconds that this took in Scripts, and in all. */
  window.timeScripts = async (seconds, step) => {
    const { browser } = document.getElementById("player");
    const before = browser.scriptMilliseconds;
    const started = performance.now();
    await window.clock.advance(seconds, step);
    return [browser.scriptMilliseconds - before, performance.now() - started];
  };
}
