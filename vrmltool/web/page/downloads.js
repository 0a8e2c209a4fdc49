// Downloads that end, also if the server stops sending.

// `vrml view` makes a file only when it is asked for it, and a large movie takes minutes.
const SECONDS_OF_SILENCE = "live" in document.body.dataset ? 600 : 20;

let chunksReceived = 0;

/**
 * Abort a download once nothing has arrived for any download in a while, since a browser makes some wait for others.
 * The seconds are counted and not measured, as the page hears of nothing while the player blocks it.
 * @param {AbortController} controller
 * @param {string} name
 */
function watchForStall(controller, name) {
  let chunksSeen = chunksReceived;
  let silentSeconds = 0;
  return setInterval(() => {
    silentSeconds = chunksReceived === chunksSeen ? silentSeconds + 1 : 0;
    chunksSeen = chunksReceived;
    if (silentSeconds >= SECONDS_OF_SILENCE) controller.abort(new Error(`The site has stopped sending ${name}.`));
  }, 1000);
}

async function readToEnd(stream) {
  const reader = stream.getReader();
  const chunks = [];
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    chunks.push(read.value);
    chunksReceived += 1;
  }
  return chunks;
}

/**
 * A host may declare a .gz file's compression with Content-Encoding, and then the browser has unpacked it already.
 * @param {Blob} blob
 * @param {string} name
 */
export async function unpacked(blob, name) {
  const [first, second] = new Uint8Array(await blob.slice(0, 2).arrayBuffer());
  if (first !== 0x1f || second !== 0x8b) return new Blob([blob]); // The host's type is that of the archive.
  try {
    return new Blob(await readToEnd(blob.stream().pipeThrough(new DecompressionStream("gzip"))));
  } catch {
    throw new Error(`The site's file ${name} is damaged or cut off.`);
  }
}

/**
 * A response whose whole body has arrived, and is unpacked if the URL ends in .gz. `name` is for messages.
 * @param {URL} url
 * @param {string} name
 * @param {RequestCache} [cache]
 */
export async function download(url, name, cache = "default") {
  const controller = new AbortController();
  const watch = watchForStall(controller, name);
  try {
    const response = await fetch(url, { signal: controller.signal, cache });
    if (!response.ok) throw new Error(`The site has no file ${name} (status ${response.status}).`);
    const chunks = response.body ? await readToEnd(response.body) : [];
    const blob = new Blob(chunks, { type: response.headers.get("Content-Type") ?? "" });
    return new Response(url.pathname.endsWith(".gz") ? await unpacked(blob, name) : blob);
  } catch (error) {
    throw controller.signal.reason ?? error;
  } finally {
    clearInterval(watch);
  }
}
