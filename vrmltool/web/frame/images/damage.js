// Browsers show as much of an image as there is, and do not tell that it is cut off.

import { gifFrames } from "./gif.js";

const PNG_END = [..."IEND"].map((letter) => letter.charCodeAt(0));
const JPEG_SCAN = [0xff, 0xda];
const JPEG_END = [0xff, 0xd9];
const JPEG_FIRST_SEGMENT = 2;

/** Whether a run of bytes stands anywhere from `start` on. The search starts at the end, where a whole file has it. */
function contains(bytes, run, start = 0) {
  for (let at = bytes.length - run.length; at >= start; at -= 1) {
    if (run.every((byte, offset) => bytes[at + offset] === byte)) return true;
  }
  return false;
}

/** Where a JPEG's pixels start. The segments before them may hold a thumbnail, which has an end of its own. */
function startOfScan(bytes) {
  let at = JPEG_FIRST_SEGMENT;
  while (at + 3 < bytes.length && !(bytes[at] === JPEG_SCAN[0] && bytes[at + 1] === JPEG_SCAN[1])) {
    const isPadding = bytes[at] !== 0xff || bytes[at + 1] === 0xff;
    at += isPadding ? 1 : 2 + ((bytes[at + 2] << 8) | bytes[at + 3]);
  }
  return at;
}

/**
 * Whether a PNG, a JPEG or a GIF ends before its pixels do.
 * @param {Uint8Array} bytes
 * @param {string | undefined} format
 */
export function isCutOff(bytes, format) {
  switch (format) {
    case "PNG":
      return !contains(bytes, PNG_END);
    case "JPEG":
      return !contains(bytes, JPEG_END, startOfScan(bytes));
    case "GIF":
      return [...gifFrames(bytes)].some((frame) => frame.isCutOff);
    default:
      return false;
  }
}
