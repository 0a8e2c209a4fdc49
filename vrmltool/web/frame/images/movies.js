// A GIF or a still image as a movie, by the rules that model/snapshot/movies.py has for `render`.

import { gifFrames } from "./gif.js";
import { paletteHasColour } from "./headers.js";

const UNTIMED_FRAME = 0.1; // Browsers showed a frame that has no delay for this many seconds.
const CLEAR = 2; // These are two of GIF's ways to dispose of a frame.
const RESTORE = 3;

/** Resolves to null if the parts of the file make no image. */
function decoded(parts) {
  const image = new Image();
  const url = URL.createObjectURL(new Blob(parts));
  const result = new Promise((resolve) => {
    image.onload = () => resolve(image);
    image.onerror = () => resolve(null);
  });
  image.src = url;
  return result.finally(() => URL.revokeObjectURL(url));
}

/** Returns a function that gives a GIF's picture at a frame. Each frame is painted over those before it. */
function gifPainter(frames, images) {
  const canvas = document.createElement("canvas");
  canvas.width = images[0].width;
  canvas.height = images[0].height;
  const context = canvas.getContext("2d", { willReadFrequently: true });
  let shown = -1;
  let covered; // The picture as it was before the frame that is shown.
  return (index) => {
    if (index < shown) {
      context.clearRect(0, 0, canvas.width, canvas.height);
      shown = -1;
    }
    while (shown < index) {
      const disposal = frames[shown]?.disposal;
      const [left, top, width, height] = frames[shown]?.area ?? [];
      if (disposal === CLEAR) context.clearRect(left, top, width, height);
      if (disposal === RESTORE) context.putImageData(covered, 0, 0);
      shown += 1;
      if (frames[shown].disposal === RESTORE) covered = context.getImageData(0, 0, canvas.width, canvas.height);
      context.drawImage(images[shown], 0, 0);
    }
    return canvas;
  };
}

/**
 * Resolves to the `delays` of an image's frames, its components, and `pictureAt`, which takes a frame's index.
 * The result is null if no frame can be decoded. A damaged movie ends with its last whole frame.
 * @param {Uint8Array} bytes
 * @param {import("./headers.js").Header} header
 */
export async function movieOf(bytes, header) {
  const frames = header.format === "GIF" ? [...gifFrames(bytes)] : [];
  if (frames.length < 2) {
    const image = await decoded([bytes]);
    return image && { ...header, delays: [frames[0]?.seconds || UNTIMED_FRAME], pictureAt: () => image };
  }
  const images = await Promise.all(frames.map((frame) => decoded(frame.parts)));
  if (images.includes(null)) frames.length = images.indexOf(null);
  if (!frames.length) return null;
  return {
    hasColour: frames.some((frame) => paletteHasColour(frame.palette)),
    hasAlpha: header.hasAlpha,
    delays: frames.map((frame) => frame.seconds || UNTIMED_FRAME),
    pictureAt: gifPainter(frames, images),
  };
}
