// The page's side of the sandboxed frame. The frame reads untrusted worlds, so none of its messages is trusted.

import { byId } from "./dom.js";
import { fetchCode, fetchFile } from "./site.js";

const PLAYER_ASSET = /^assets\/(fonts\/text|lib)\/[\w-]+\.(ttf|wasm)$/;
const SECONDS_WITHOUT_ANSWER = 45;

/** @param {Promise<Response>} download */
async function textOf(download) {
  const response = await download;
  return response.text();
}

async function fetchBlobOrNull(name) {
  try {
    const response = await fetchFile(name);
    return await response.blob();
  } catch {
    return null;
  }
}

function withoutNames({ aliases, files, links }) {
  return { aliases, files: Object.keys(files), links: Object.keys(links) };
}

/** Dispatches each message of the frame as an event of its type, and "failed" if the frame ends. */
export class Player extends EventTarget {
  #frame = /** @type {HTMLIFrameElement} */ (byId("frame").content.firstElementChild.cloneNode());
  /** @type {MessagePort} */
  #port;
  #folder = ""; // The site has the player's own files here.
  #files = new Map();
  #blobs = new Map(); // A world may ask for a file again and again, but the site is asked once.
  #filesDone = 0;
  #listening = new AbortController();
  /** @type {Promise<void> | undefined} */
  #started;
  #isClosed = false;
  #onPong = () => {};
  #unansweredPings = 0;
  #watchdog;

  /**
   * A player that has been started ahead of its world is not started again.
   * @param {{folder: string, programs: string[]}} player
   */
  start(player) {
    this.#started ??= this.#start(player);
    return this.#started;
  }

  async #start({ folder, programs }) {
    this.#folder = folder;
    const loaded = new Promise((resolve) => this.#frame.addEventListener("load", resolve, { once: true }));
    byId("stage").prepend(this.#frame);
    const ours = ["frame.json.gz", "figure.wrl.gz", "other.wrl.gz"].map(fetchCode);
    const theirs = programs.map((name) => fetchFile(`${folder}/${name}.gz`));
    const [modules, figure, other, ...sources] = await Promise.all([...ours, ...theirs].map(textOf));
    await loaded;
    if (this.#isClosed) return;
    this.#frame.addEventListener("load", () => this.stop("A script of the world tried to leave the page."));
    const { port1, port2 } = new MessageChannel();
    this.#port = port1;
    port1.onmessage = ({ data }) => this.#receive(Object(data));
    const setup = { modules: JSON.parse(modules), figure, other, programs: sources };
    this.#frame.contentWindow.postMessage(setup, "*", [port2]);
    this.#watchdog = setInterval(() => this.#ping(), 1000);
  }

  /**
   * @param {string} type
   * @param {(message: any) => unknown} listener
   */
  on(type, listener) {
    const { signal } = this.#listening;
    this.addEventListener(type, (/** @type {CustomEvent} */ event) => listener(event.detail), { signal });
  }

  removeListeners() {
    this.#listening.abort();
    this.#listening = new AbortController();
  }

  /** @param {string} type */
  send(type, values = {}) {
    this.#port?.postMessage({ type, ...values });
  }

  /** Load the frame's one world. The frame learns the addresses on the list, and no name of the site. */
  load({ world, root, aliases, files, links, site, scriptLinks }, values) {
    const own = { aliases, files, links };
    this.#files = new Map(Object.entries({ ...site.files, ...files }));
    this.send("load", { world, root, ...withoutNames(own), site: withoutNames(site), scriptLinks, ...values });
  }

  /**
   * Download files before the frame asks for them. The result has the addresses of those that failed, which are
   * forgotten, so that they can be tried again.
   * @param {Record<string, string>} files
   */
  async preload(files) {
    const failed = [];
    const downloads = Object.entries(files).map(async ([address, name]) => {
      const blob = (await this.#blobs.get(name)) ?? (await fetchBlobOrNull(name));
      if (blob) this.#blobs.set(name, Promise.resolve(blob));
      else failed.push(address);
    });
    await Promise.all(downloads);
    return failed;
  }

  allow({ files, aliases }) {
    for (const [address, name] of Object.entries(files)) this.#files.set(address, name);
    this.send("allow", { files: Object.keys(files), aliases });
  }

  focus() {
    this.#frame.focus({ preventScroll: true });
    this.send("focus");
  }

  /** An inert frame takes neither the pointer nor the keyboard. */
  setInert(isInert) {
    this.#frame.inert = isInert;
  }

  /** @returns {Promise<boolean>} */
  answersWithin(seconds) {
    return new Promise((resolve) => {
      this.#onPong = () => resolve(true);
      setTimeout(() => resolve(false), seconds * 1000);
      this.send("ping");
    });
  }

  /** End the frame without a word to the listeners. */
  close() {
    this.#isClosed = true;
    this.removeListeners();
    clearInterval(this.#watchdog);
    this.#port?.close();
    this.#frame.remove();
    this.#blobs.clear();
  }

  /** @param {string} why */
  stop(why) {
    this.#dispatch("failed", { why });
    this.#dispatch("stopped", {});
    this.close();
  }

  #dispatch(type, detail) {
    this.dispatchEvent(new CustomEvent(type, { detail }));
  }

  #receive(message) {
    if (message.type === "pong") this.#receivePong();
    else if (message.type === "file") this.#sendFile(message);
    else if (typeof message.type === "string") this.#dispatch(message.type, message);
  }

  async #sendFile({ id, address, asset }) {
    const isAsset = typeof asset === "string" && PLAYER_ASSET.test(asset);
    const name = isAsset ? `${this.#folder}/${asset}.gz` : this.#files.get(address);
    if (name && !this.#blobs.has(name)) {
      this.#blobs.set(name, this.#download(name, isAsset ? asset : address));
      this.#reportProgress();
    }
    const blob = await this.#blobs.get(name);
    this.send("file", { id, blob });
  }

  /** Resolves to the file's blob, or to null. `file` is what the visitor is told of a failure. */
  async #download(name, file) {
    let blob = null;
    try {
      const response = await fetchFile(name);
      blob = await response.blob();
    } catch (error) {
      this.#dispatch("file-error", { file, message: `it did not arrive. ${error.message}` });
    }
    this.#filesDone += 1;
    this.#reportProgress();
    return blob;
  }

  #reportProgress() {
    this.#dispatch("progress", { done: this.#filesDone, total: this.#blobs.size });
  }

  #receivePong() {
    this.#unansweredPings = 0;
    this.#onPong();
  }

  #ping() {
    if (document.hidden) return;
    this.#unansweredPings += 1;
    if (this.#unansweredPings <= SECONDS_WITHOUT_ANSWER) this.send("ping");
    else this.stop("A script of the world did not end, so the world was stopped.");
  }
}
