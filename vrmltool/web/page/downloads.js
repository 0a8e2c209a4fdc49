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
 * A response whose whole body has arrived. `name` is for messages.
 * @param {URL} url
 * @param {string} name
 */
export async function download(url, name) {
  const controller = new AbortController();
  const watch = watchForStall(controller, name);
  try {
    const response = await fetch(url, { signal: controller.signal });
    if (!response.ok) throw new Error(`The site has no file ${name} (status ${response.status}).`);
    const chunks = response.body ? await readToEnd(response.body) : [];
    return new Response(new Blob(chunks, { type: response.headers.get("Content-Type") ?? "" }));
  } catch (error) {
    throw controller.signal.reason ?? error;
  } finally {
    clearInterval(watch);
  }
}
