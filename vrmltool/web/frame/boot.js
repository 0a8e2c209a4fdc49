// The one script that the frame's policy lets a document run, also a frame that a world makes inside it.
// The page sends the sources of the other modules, as the frame can reach no server.

// No content security policy covers WebRTC.
for (const name of Object.getOwnPropertyNames(window)) {
  if (/^(webkit|moz)?RTC/.test(name)) delete window[name];
}

/** What this browser lacks that the player needs, as a sentence for the visitor, or "" if it has all. */
function whatIsMissing() {
  // This is the newest feature that we or X_ITE use.
  if (!("withResolvers" in Promise)) {
    return "This browser is too old. The player needs Safari 17.4, Firefox 121 or Chrome 120.";
  }
  if (!window.WebAssembly) return "The player needs WebAssembly, which is turned off in this browser.";
  return "";
}

function whyItFailed(error) {
  const hasWebGl = document.createElement("canvas").getContext("webgl2");
  if (!hasWebGl) return "The player needs WebGL 2, which this browser lacks or has turned off.";
  return `The player cannot start: ${error.message}`;
}

addEventListener("message", async function start({ source, data, ports: [port] }) {
  if (source !== parent) return;
  removeEventListener("message", start);
  const { modules, ...setup } = data;
  const blobUrls = new Map();

  /** The URL of a module. A blob has no folder, so each import gets the URL of its blob. Imports must run one way. */
  function moduleUrl(name) {
    if (!blobUrls.has(name)) {
      const linked = modules[name].replace(/\b(from|import) "(\.[^"]+)"/g, (_, keyword, relative) => {
        const imported = new URL(relative, `file:///${name}`).pathname.slice(1);
        return `${keyword} "${moduleUrl(imported)}"`;
      });
      const blob = new Blob([linked, `\n//# sourceURL=frame/${name}`], { type: "text/javascript" });
      blobUrls.set(name, URL.createObjectURL(blob));
    }
    return blobUrls.get(name);
  }

  /** A world could otherwise run a blob in a frame of its own, which has WebRTC. A policy cannot be taken back. */
  function forbidBlobScripts() {
    const policy = /** @type {HTMLMetaElement} */ (document.getElementById("policy").cloneNode());
    policy.content = policy.content.replace("script-src blob:", "script-src");
    document.head.append(policy);
  }

  const missing = whatIsMissing();
  if (missing) {
    port.postMessage({ type: "failed", why: missing });
    return;
  }
  try {
    const channel = await import(moduleUrl("channel.js"));
    channel.connect(port, setup);
    await import(moduleUrl("main.js"));
    forbidBlobScripts();
    channel.listen(); // No world is loaded before this point.
  } catch (error) {
    port.postMessage({ type: "failed", why: whyItFailed(error) });
  }
});
