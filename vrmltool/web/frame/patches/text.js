// Text has the fonts and the layout that it has in `render` (model/geometry/text), so that it fits its sign in both.
// X_ITE's serif font is wider than Times and its typewriter font narrower than Courier. It also justifies lines by
// their ink, and meets `length` by spacing the characters out.

import { PLAYER } from "../files.js";
import { X3D } from "../x3d.js";
import { override } from "./override.js";

const ASCENT = 0.8; // This fraction of a line's height is above the baseline.
const EM = { SERIF: 1, SANS: 0.88, TYPEWRITER: 1 };
const STYLES = ["PLAIN", "BOLD", "ITALIC", "BOLDITALIC"];
const OTHER_NAMES = {
  SERIF: ["TIMES", "TIMESROMAN", "TIMESNEWROMAN", "GEORGIA"],
  SANS: ["ARIAL", "HELVETICA", "TAHOMA", "VERDANA"],
  TYPEWRITER: ["COURIER", "COURIERNEW"],
};
// The fraction of the text that comes before the origin. Worlds also use the words of VRML 1.0.
const SHARES = new Map(Object.entries({ BEGIN: 0, LEFT: 0, MIDDLE: 0.5, CENTER: 0.5, END: 1, RIGHT: 1 }));

const meantChoice = (word = "") => word.toUpperCase().replaceAll(" ", "");

function familyOf(style) {
  for (const name of [...style._family].map(meantChoice)) {
    const family = Object.keys(EM).find((known) => known === name || OTHER_NAMES[known].includes(name));
    if (family) return family;
  }
  return "SERIF";
}

override(X3D.FontStyle.prototype, "getDefaultFont", function () {
  const style = meantChoice(this._style.getValue());
  return `${PLAYER}/assets/fonts/text/${familyOf(this)}-${STYLES.includes(style) ? style : "PLAIN"}.ttf`;
});

/** The glyphs of a string with their places, and its extent, in units of `size`. A column fills 0 <= x <= 1. */
function shapeLine(string, style, isAscending) {
  const font = style.getFont();
  const characters = [...string.replace(/\s/g, " ").replace(/\p{Cc}/gu, "")];
  if (!isAscending) characters.reverse();
  const unit = EM[familyOf(style)] / font.unitsPerEm;
  const isHorizontal = style._horizontal.getValue();
  const placed = [];
  let extent = 0;
  for (const character of characters) {
    const glyph = font.charToGlyph(character);
    const advance = glyph.advanceWidth * unit;
    if (isHorizontal) placed.push({ glyph, x: extent, y: 0 });
    else placed.push({ glyph, x: 0.5 - advance / 2, y: extent + 1 - ASCENT });
    extent += isHorizontal ? advance : 1;
  }
  return { placed, extent };
}

/** The extent of each line once `length` and `maxExtent` have been met (6.47). */
function fittedExtents(text, naturalExtents) {
  const extents = naturalExtents.map((natural, index) => (natural && text.getLength(index)) || natural);
  const longest = extents.reduce((most, extent) => Math.max(most, extent), 0);
  const maxExtent = text._maxExtent.getValue();
  return maxExtent > 0 && maxExtent < longest ? extents.map((extent) => (extent * maxExtent) / longest) : extents;
}

/** The baseline of each row, or the left edge of each column, in units of `size` (tables 6.4 and 6.5). */
function placesAcross(count, style, justify, isAscending) {
  const step = Math.max(style._spacing.getValue(), 0) * (isAscending ? 1 : -1);
  const places = Array.from({ length: count }, (_, index) => index * step);
  const isHorizontal = style._horizontal.getValue();
  if (isHorizontal && !SHARES.has(justify)) return places;
  const low = Math.min(0, places.at(-1)) + (isHorizontal ? ASCENT - 1 : 0);
  const height = Math.abs(places.at(-1)) + 1;
  const share = SHARES.get(justify) ?? 0;
  return places.map((place) => place - low - height * (isAscending ? share : 1 - share));
}

/** Each line with its glyphs, and with its origin and its scale as [x, y]. */
function layOut(text, style) {
  // 1. Shape each string. The major axis is that along which its characters advance.
  const size = style._size.getValue();
  const ascending = [style._leftToRight.getValue(), !style._topToBottom.getValue()];
  const major = style._horizontal.getValue() ? 0 : 1;
  const minor = 1 - major;
  const lines = [...text._string].map((string) => shapeLine(string, style, ascending[major]));

  // 2. Fit the lines, and justify them along both axes.
  const naturalExtents = lines.map((line) => line.extent * size);
  const extents = fittedExtents(text, naturalExtents);
  const [majorJustify, minorJustify] = [...style._justify].map(meantChoice);
  const share = SHARES.get(majorJustify) ?? 0;
  const across = placesAcross(lines.length, style, minorJustify, ascending[minor]);
  return lines.map(({ placed, extent }, index) => {
    const origin = [0, 0];
    const scale = [size, size];
    origin[major] = -extents[index] * (ascending[major] ? share : 1 - share);
    origin[minor] = across[index] * size;
    if (extent) scale[major] = extents[index] / extent;
    return { placed, origin, scale };
  });
}

override(X3D.PolygonText.prototype, "update", function () {
  const text = this.getText();
  const style = this.getFontStyle();
  const size = style._size.getValue();
  if (!style.getFont() || !(size > 0)) return;
  const em = EM[familyOf(style)];
  const quality = this.getBrowser().getBrowserOptions().getPrimitiveQuality();
  const lines = layOut(text, style);
  text.getMultiTexCoords().push(text.getTexCoords());
  for (const { placed, origin, scale } of lines) {
    for (const pen of placed) {
      for (const corner of this.getGlyphGeometry(style.getFont(), pen.glyph, quality)) {
        const x = (corner.x * em + pen.x) * scale[0] + origin[0];
        const y = (corner.y * em + pen.y) * scale[1] + origin[1];
        text.getVertices().push(x, y, 0, 1);
        text.getNormals().push(0, 0, 1);
        text.getTexCoords().push((x - lines[0].origin[0]) / size, (y - lines[0].origin[1]) / size, 0, 1);
      }
    }
  }
});
