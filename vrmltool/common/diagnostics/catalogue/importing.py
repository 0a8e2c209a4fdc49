"""Faults in a mesh file that is imported, and what VRML cannot hold of it."""

from vrmltool.common.diagnostics.codes import Code, Severity

BAD_MESH = Code(
    "bad-mesh",
    Severity.ERROR,
    "A mesh file cannot be imported",
    """The file is damaged, is cut short, holds no geometry, or is compressed in a way that `vrml import` cannot read.
    Nothing is written. Export it again from the program that made it.""",
)
NOT_IMPORTED = Code(
    "not-imported",
    Severity.WARNING,
    "Something in a mesh file is left out of the VRML file",
    """`vrml import` takes the hierarchy, the geometry, the colours and one texture for each material, and names
    whatever else the file holds. Each kind of thing is reported once. The exit status is 1 only if it is geometry or a
    texture, or is unknown and so may be geometry.""",
)
SUSPECT_MESH = Code(
    "suspect-mesh",
    Severity.WARNING,
    "A mesh file is imported, but is faulty or probably not as it was meant",
    """The file has a fault with one evident meaning, such as a wrong count of triangles or the name of a material that
    it does not define, or all of it is fully transparent. Look at the result before you rely on it.""",
)
