// X_ITE tells a movie's format by a suffix in lower case, and refuses a still image. It also gives every frame of a GIF
// the same time, and no transparency.

import { reportIfCutOff } from "../failures.js";
import { bytesAt, headerOf } from "../images/headers.js";
import { movieOf } from "../images/movies.js";
import { X3D } from "../x3d.js";
import { override } from "./override.js";

const VIDEO = { hasColour: true, hasAlpha: false };

/** The part of a video element that X_ITE uses. Its time is that of the MovieTexture. */
class ImagePlayer {
  playbackRate = 1;
  #texture;
  #movie;
  #loops = false;
  #lastCycle = 0; // The movie ends after this cycle, unless it loops.

  constructor(texture, movie) {
    this.#texture = texture;
    this.#movie = movie;
    this.duration = movie.delays.reduce((sum, delay) => sum + delay);
  }

  get #cycles() {
    return (this.#texture._elapsedTime.getValue() * Math.abs(this.playbackRate)) / this.duration;
  }

  get loop() {
    return this.#loops;
  }

  set loop(loops) {
    this.#loops = loops;
    this.#lastCycle = Math.floor(this.#cycles);
  }

  get currentTime() {
    const hasEnded = !this.#loops && this.#cycles >= this.#lastCycle + 1;
    return hasEnded ? this.duration : (this.#cycles % 1) * this.duration;
  }

  /** X_ITE sets the time only to start the movie again. */
  set currentTime(seconds) {
    this.#lastCycle = 0;
  }

  get currentFrame() {
    const { delays, pictureAt } = this.#movie;
    let seconds = this.playbackRate < 0 ? this.duration - this.currentTime : this.currentTime;
    let index = 0;
    while (index < delays.length - 1 && seconds >= delays[index]) {
      seconds -= delays[index];
      index += 1;
    }
    return pictureAt(index);
  }

  async play() {}

  pause() {}
}

function showMovie(texture, movie) {
  const player = new ImagePlayer(texture, movie);
  texture._duration_changed = player.duration;
  texture.setMediaElement(player);
  texture.set_speed__();
  const picture = player.currentFrame;
  texture.setTextureData(picture.width, picture.height, false, movie.hasAlpha, picture);
  texture.components = movie;
  texture.setLoadState(X3D.X3DConstants.COMPLETE_STATE);
}

override(X3D.MovieTexture.prototype, "loadNext", async function (loadNext) {
  const attempt = Symbol();
  this.attempt = attempt;
  const base = this.getExecutionContext().getBaseURL();
  const url = this.urlStack.length && URL.canParse(this.urlStack[0], base) && new URL(this.urlStack[0], base);
  const bytes = url ? await bytesAt(url) : new Uint8Array(0);
  const header = headerOf(bytes);
  const movie = header && !header.isAnimated && (await movieOf(bytes, header));
  if (this.attempt !== attempt) return; // The world has changed the URL meanwhile.
  try {
    if (movie) {
      showMovie(this, movie);
      reportIfCutOff(url, bytes, header);
    } else {
      this.components = header ?? VIDEO;
      loadNext();
    }
  } catch (error) {
    // The image is too large for the graphics card, or the URL is malformed.
    console.warn(error.message);
    if (movie) this.urlStack.shift();
    this.loadNext();
  }
});
