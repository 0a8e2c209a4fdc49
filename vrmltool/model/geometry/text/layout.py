"""Lays out a Text node's lines, justified and fitted (6.20.3, 6.47)."""

from collections import defaultdict

import numpy as np

from vrmltool.common.budget import Budget, Quantity
from vrmltool.common.diagnostics import Sink, plural
from vrmltool.common.diagnostics.catalogue.running import MISSING_GLYPH
from vrmltool.common.maths import Floats
from vrmltool.language.scene import Node, new_node
from vrmltool.language.schema import VRML97
from vrmltool.language.schema.vrml1 import meant_choice
from vrmltool.model.geometry.mesh import Attribute, Mesh
from vrmltool.model.geometry.text.fonts import Font, Typeface
from vrmltool.model.geometry.text.shaping import ASCENT, ShapedLine, Shaper

DEFAULT_STYLE = new_node(VRML97["FontStyle"], {})
TYPICAL_GLYPH = 50  # The triangles assumed for a glyph, so that an endless string is refused before it is shaped.
SHARES = {"MIDDLE": 0.5, "END": 1.0}  # The fraction of the text that comes before the origin.


def text(node: Node, sink: Sink, budget: Budget) -> Mesh | None:
    """Build the mesh of a Text node. Raises WorldError if its triangles do not fit the budget."""
    style = node.node_at("fontStyle") or DEFAULT_STYLE
    strings = node["string"]
    size, horizontal = style["size"], style["horizontal"]
    if size <= 0 or not any(strings):
        return None
    budget.check(Quantity.TRIANGLES, TYPICAL_GLYPH * (sum(map(len, strings)) + len(strings)), node.place())

    # 1. Shape each string. The major axis is that along which its characters advance.
    ascending = (style["leftToRight"], not style["topToBottom"])
    major = 0 if horizontal else 1
    typeface = Typeface.chosen([meant_choice(name) for name in style["family"]], meant_choice(style["style"]))
    shaper = Shaper(typeface, style["language"], horizontal=horizontal, ascending=ascending[major])
    lines = [shaper.line(string) for string in strings]
    if shaper.missing:
        names = ", ".join(f"U+{ord(character):04X}" for character in shaper.missing[:5])
        message = f"no font has {plural(len(shaper.missing), 'character')} of the text: {names}"
        sink.report(MISSING_GLYPH, node.place("string"), message, lost=True)

    # 2. Stretch or compress the lines to fit `length` and `maxExtent`.
    natural = np.array([line.extent for line in lines], float) * size
    extents = _fitted(natural, node["length"], node["maxExtent"])
    scales = np.full((len(lines), 2), size)
    scales[:, major] *= np.where(natural > 0, extents / natural, 1)

    # 3. Justify the lines along both axes.
    origins = np.empty((len(lines), 2))
    major_justify, minor_justify = [*map(meant_choice, style["justify"]), "", ""][:2]
    share = SHARES.get(major_justify, 0)
    origins[:, major] = -extents * (share if ascending[major] else 1 - share)
    origins[:, 1 - major] = size * _across(len(lines), style, minor_justify, ascending[1 - major])
    return _mesh(lines, origins, scales, size, node, budget)


def _fitted(natural: Floats, lengths: Floats, max_extent: float) -> Floats:
    wanted = np.zeros(len(natural))
    wanted[: len(lengths)] = lengths[: len(natural)]
    extents = np.where((wanted > 0) & (natural > 0), wanted, natural)
    longest = float(extents.max())
    return extents * (max_extent / longest) if 0 < max_extent < longest else extents


def _across(count: int, style: Node, justify: str, ascending: bool) -> Floats:
    """Return the baseline of each row, or the left edge of each column, in units of `size` (tables 6.4 and 6.5)."""
    places: Floats = np.arange(count) * max(style["spacing"], 0) * (1.0 if ascending else -1.0)
    if style["horizontal"] and justify not in ("BEGIN", *SHARES):
        return places
    low = float(places.min()) + (ASCENT - 1 if style["horizontal"] else 0)
    share = SHARES.get(justify, 0)
    return places - low - (abs(float(places[-1])) + 1) * (share if ascending else 1 - share)


def _mesh(
    lines: list[ShapedLine], origins: Floats, scales: Floats, size: float, node: Node, budget: Budget
) -> Mesh | None:
    uses: dict[tuple[Font, int], list[tuple[int, float, float]]] = defaultdict(list)
    for number, line in enumerate(lines):
        for shaped in line.glyphs:
            uses[shaped.font, shaped.glyph].append((number, shaped.x, shaped.y))
    glyphs = [(font.glyph(glyph), np.array(places)) for (font, glyph), places in uses.items()]
    count = sum(len(glyph.triangles) * len(places) for glyph, places in glyphs)
    budget.check(Quantity.TRIANGLES, count, node.place())
    if not count:
        return None
    points = np.zeros((sum(len(glyph.points) * len(places) for glyph, places in glyphs), 3))
    triangles = []
    start = 0
    for glyph, places in glyphs:
        owners = places[:, :1].astype(int)
        placed = ((glyph.points + places[:, None, 1:]) * scales[owners] + origins[owners]).reshape(-1, 2)
        points[start : start + len(placed), :2] = placed
        firsts = start + len(glyph.points) * np.arange(len(places), dtype=np.int32)
        triangles.append((glyph.triangles + firsts[:, None, None]).reshape(-1, 3))
        start += len(placed)
    return Mesh(points, np.concatenate(triangles), tex_coords=lambda: Attribute((points[:, :2] - origins[0]) / size))
