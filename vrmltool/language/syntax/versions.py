"""The version that a file states, for the dialects that have several."""

from vrmltool.language.schema import Dialect
from vrmltool.language.syntax import tree
from vrmltool.language.syntax.header import INVENTOR_HEADER_LINE


def dialect_version_of(document: tree.Document) -> str | None:
    """Such as "3.3" for X3D, or "2.1" for Open Inventor. None for VRML, whose dialect is its version."""
    if document.x3d:
        major, minor = document.x3d.version
        return f"{major}.{minor}"
    line = INVENTOR_HEADER_LINE.match(document.header.text) if document.dialect is Dialect.INVENTOR else None
    return line["version"] if line else None
