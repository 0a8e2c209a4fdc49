// Splits a GIF file into its frames. The browser decodes their pixels.

const SCREEN_BYTES = 13; // The signature and the logical screen descriptor.
const DESCRIPTOR_BYTES = 10;
const EXTENSION = 0x21;
const GRAPHIC_CONTROL = 0xf9;
const IMAGE = 0x2c;
const TRAILER = 0x3b;
const NO_CONTROL = new Uint8Array(0);

const numberAt = (bytes, at) => bytes[at] | (bytes[at + 1] << 8);

/** The size of the palette that a descriptor's flags announce. */
const paletteBytes = (flags) => (flags & 0x80 ? 3 * 2 ** ((flags & 7) + 1) : 0);

/** Where a run of data sub-blocks ends. */
function afterBlocks(bytes, start) {
  let at = start;
  while (bytes[at]) at += bytes[at] + 1;
  return at + 1;
}

/**
 * The frames of a GIF, up to any damage. The `parts` of a frame make a GIF file that has only this frame.
 * @param {Uint8Array} bytes
 */
export function* gifFrames(bytes) {
  const screen = bytes.subarray(0, SCREEN_BYTES + paletteBytes(bytes[10]));
  /** @type {Uint8Array} */
  let control = NO_CONTROL;
  let at = screen.length;
  while (bytes[at] === EXTENSION || bytes[at] === IMAGE) {
    const start = at;
    if (bytes[start] === EXTENSION) {
      at = afterBlocks(bytes, start + 2);
      if (bytes[start + 1] === GRAPHIC_CONTROL) control = bytes.subarray(start, at);
      continue;
    }
    const paletteEnd = start + DESCRIPTOR_BYTES + paletteBytes(bytes[start + 9]);
    const ownPalette = bytes.subarray(start + DESCRIPTOR_BYTES, paletteEnd);
    at = afterBlocks(bytes, paletteEnd + 1); // One byte, the size of the codes, comes before the pixels.
    yield {
      parts: [screen, control, bytes.subarray(start, at), Uint8Array.of(TRAILER)],
      palette: ownPalette.length ? ownPalette : screen.subarray(SCREEN_BYTES),
      area: [1, 3, 5, 7].map((offset) => numberAt(bytes, start + offset)), // Left, top, width and height.
      hasTransparentColour: Boolean(control[3] & 1),
      disposal: (control[3] >> 2) & 7,
      seconds: numberAt(control, 4) / 100,
      isCutOff: at - 1 > bytes.length, // A frame that lacks only the byte that ends its blocks is whole.
    };
    control = NO_CONTROL;
  }
}
