// The inline script of a page that holds its own files. It starts the page's modules, which no server can send.

/** The sources of the page's modules, by their names. */
async function readModules() {
  const held = document.querySelector('script[data-file="page.json.gz"]');
  const bytes = Uint8Array.from(atob(held.textContent), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

async function startModules() {
  const modules = await readModules();
  const blobUrls = new Map();

  /** A blob has no folder, so each import gets the URL of its blob. */
  function moduleUrl(name) {
    if (!blobUrls.has(name)) {
      const linked = modules[name].replace(/\b(from|import) "\.\/([^"]+)"/g, (_, keyword, imported) => {
        return `${keyword} "${moduleUrl(imported)}"`;
      });
      const blob = new Blob([linked, `\n//# sourceURL=page/${name}`], { type: "text/javascript" });
      blobUrls.set(name, URL.createObjectURL(blob));
    }
    return blobUrls.get(name);
  }

  await import(moduleUrl("world.js"));
}

document.getElementById("needs").remove();
document.body.dataset.state = "loading";
startModules().catch((error) => {
  document.body.dataset.state = "failed";
  document.getElementById("reason").textContent = `Save this file, and open it in a current browser. ${error.message}`;
});
