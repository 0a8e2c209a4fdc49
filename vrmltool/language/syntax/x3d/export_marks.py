"""The `meta` elements by which our X3D export says what its Scripts were written for."""

from vrmltool.language.syntax.x3d_head import X3dHead

# Each is a name and its content. The number is a version.
GENERATOR = ("generator", "vrmltool")
X3D_SCRIPTS = ("vrmltool-scripts-1", "x3d")


def has_x3d_scripts(head: X3dHead) -> bool:
    """Whether a file's Scripts were written for X3D. Those of our export are VRML97's, unless it says otherwise."""
    marks = {(meta.name, meta.content) for meta in head.meta}
    return GENERATOR not in marks or X3D_SCRIPTS in marks
