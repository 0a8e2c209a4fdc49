// What an image's header says of its components (4.6.11.2). A browser decodes every image to RGBA and does not tell.
// model/snapshot/images.py applies the same rules for `render`.

import { gifFrames } from "./gif.js";

/** @typedef {{format: string, hasColour: boolean, hasAlpha: boolean, isAnimated?: boolean}} Header */

const textAt = (bytes, at, length) => String.fromCharCode(...bytes.subarray(at, at + length));

/** Whether any entry of a palette is not grey. */
export function paletteHasColour(palette, entryBytes = 3) {
  for (let at = 0; at + 2 < palette.length; at += entryBytes) {
    if (palette[at] !== palette[at + 1] || palette[at] !== palette[at + 2]) return true;
  }
  return false;
}

function pngHeader(bytes, numbers) {
  const chunks = new Map();
  let at = 8;
  while (at + 8 <= bytes.length && !chunks.has("IDAT")) {
    const end = at + 8 + numbers.getUint32(at);
    chunks.set(textAt(bytes, at + 4, 4), bytes.subarray(at + 8, end));
    at = end + 4;
  }
  // The three bits of the colour type stand for a palette, colour and alpha.
  const colourType = bytes[25];
  const hasColour = colourType & 1 ? paletteHasColour(chunks.get("PLTE") ?? []) : Boolean(colourType & 2);
  const hasAlpha = Boolean(colourType & 4) || chunks.has("tRNS");
  return { format: "PNG", hasColour, hasAlpha, isAnimated: chunks.has("acTL") };
}

function gifHeader(bytes) {
  const [first] = gifFrames(bytes);
  if (!first) return null;
  return { format: "GIF", hasColour: paletteHasColour(first.palette), hasAlpha: first.hasTransparentColour };
}

function jpegHeader(bytes, numbers) {
  const startsFrame = (marker) => marker >> 4 === 0xc && ![0xc4, 0xc8, 0xcc].includes(marker);
  let at = 2;
  while (at + 9 < bytes.length) {
    const marker = bytes[at + 1];
    const isPadding = bytes[at] !== 0xff || marker === 0xff;
    if (!isPadding && startsFrame(marker)) return { format: "JPEG", hasColour: bytes[at + 9] > 1, hasAlpha: false };
    at += isPadding ? 1 : 2 + numbers.getUint16(at + 2);
  }
  return null;
}

function bmpHeader(bytes, numbers) {
  if (bytes.length < 30) return null;
  const headerBytes = numbers.getUint32(14, true);
  const isOs2 = headerBytes === 12;
  const hasPalette = numbers.getUint16(isOs2 ? 24 : 28, true) <= 8;
  const palette = bytes.subarray(14 + headerBytes, numbers.getUint32(10, true));
  return { format: "BMP", hasColour: !hasPalette || paletteHasColour(palette, isOs2 ? 3 : 4), hasAlpha: false };
}

const READERS = { "\x89PNG": pngHeader, GIF8: gifHeader, "\xff\xd8": jpegHeader, BM: bmpHeader };

/**
 * Read the header of a PNG, GIF, JPEG or BMP file. The result is null for any other file.
 * @param {Uint8Array} bytes
 * @returns {Header | null}
 */
export function headerOf(bytes) {
  const numbers = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  for (const [signature, read] of Object.entries(READERS)) {
    if (textAt(bytes, 0, signature.length) === signature) return read(bytes, numbers);
  }
  return null;
}

/** The bytes of a file. There are none if it cannot be had. */
export async function bytesAt(url) {
  try {
    const response = await fetch(url);
    return new Uint8Array(await response.arrayBuffer());
  } catch {
    return new Uint8Array(0);
  }
}
