// The inline script of our pages. It deals with the ways of arriving in which a page's modules may not be loaded.

function fail(why) {
  document.body.dataset.state = "failed";
  document.getElementById("reason").textContent = why;
}

/** The stamps of all the files that a page names (web/stamps.py). A host may add to a page, but adds no stamp. */
function stampsIn(html) {
  const stamps = new Set(html.match(/\.[0-9a-f]{16}[./]/g));
  return [...stamps].sort().join();
}

/** A link may lead to a page in the browser's cache, which names files that the site no longer has. */
async function reloadIfOutdated() {
  const [visit] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  if (visit.type === "reload" || visit.transferSize > 0) return;
  const shown = stampsIn(document.documentElement.outerHTML);
  const response = await fetch(location.href, { cache: "no-cache" }).catch(() => null);
  if (response?.ok && stampsIn(await response.text()) !== shown) location.reload();
}

/** A host that drops `.html` may turn site/index.html into site, from where no relative URL leads into the site. */
function enterFolder() {
  const isInFolder = /(\/|\/index|\.html?)$/.test(location.pathname); // The user may have renamed the gallery.
  if (!isInFolder) location.replace(`${location.origin}${location.pathname}/${location.search}`);
}

function explainIfCodeFails() {
  if (location.protocol === "file:") {
    fail("This page needs a web server. Run `vrml serve` on the site's folder, and open the address that it prints.");
    return;
  }
  // The module's request may fail before this script runs, but its error is reported only when the page has been read.
  const module = document.querySelector("script[type=module]");
  module.addEventListener("error", () => fail("The page's code could not be loaded. Try reloading the page."));
}

document.body.classList.toggle("embedded", window !== top);
if (document.body.classList.contains("index")) enterFolder();
else if (document.body.dataset.state === "loading") explainIfCodeFails();
if (location.protocol !== "file:") reloadIfOutdated();
