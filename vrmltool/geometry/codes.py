"""What can go wrong while a mesh is built. `vrml validate` names the causes; these say what became of the result."""

from vrmltool.diagnostics import Code, Severity

MISSING_GEOMETRY = Code(
    "missing-geometry",
    Severity.ERROR,
    "Part of a shape cannot be drawn",
    """A face or a line names a point that the Coordinate does not have, an ElevationGrid is short of heights,
    or the shape reaches past the range of a 32-bit float. The rest is drawn, measured and exported.""",
)

MISSING_VALUES = Code(
    "missing-values",
    Severity.WARNING,
    "A shape is short of colours, normals or texture coordinates",
    """An index names a value that is not there, or there are too few indices or values. The whole shape is drawn:
    the last colour or texture coordinate stands in for those missing, and faulty normals are generated anew.""",
)

MISSING_GLYPH = Code(
    "missing-glyph",
    Severity.WARNING,
    "No font has a character of a Text",
    """The fonts that come with vrmltool cover Latin, Greek, Cyrillic, Armenian, Georgian, Hebrew, Arabic, Chinese,
    Japanese, Korean and many symbols. Any other character is left as the font's mark for a missing one.
    If the text should not hold such characters, the file may have been read in the wrong `--encoding`.""",
)
