"""What a reader makes of a mesh file."""

from dataclasses import dataclass, field

from vrmltool.common.maths import IDENTITY, Floats, Indices
from vrmltool.common.part_options import Axis
from vrmltool.language.schema import VRML97
from vrmltool.model.geometry.mesh import Attribute
from vrmltool.model.snapshot.looks import Look

# Programs for STL, PLY and OBJ show both sides of a face, so many files rely on that.
PLAIN = Look(
    lit=True,
    colour=VRML97["Material"].defaults["diffuseColor"],
    opacity=1.0,
    mesh_colours=False,
    two_sided=True,
    ambient_intensity=VRML97["Material"].defaults["ambientIntensity"],
)
# These formats rarely have normals. Below this angle in radians, an edge is taken to lie on a curved surface.
CREASE_ANGLE = 0.5


@dataclass(frozen=True, eq=False)
class Surface:
    """Triangles, line segments or points with one material. Surfaces may share their arrays."""

    points: Floats
    indices: Indices  # (m, 3), (m, 2) or (m, 1). They are valid, and so are those of the attributes.
    look: Look = PLAIN
    material_name: str | None = None
    colours: Attribute | None = None  # RGBA from 0 to 1. They take the place of the look's colour and opacity.
    normals: Attribute | None = None
    tex_coords: Attribute | None = None
    crease_angle: float = CREASE_ANGLE


@dataclass(eq=False)
class Group:
    name: str | None = None
    surfaces: list[Surface] = field(default_factory=list)  # Several groups may have the same Surface.
    children: list["Group"] = field(default_factory=list)
    matrix: Floats = field(default_factory=lambda: IDENTITY)


@dataclass(eq=False)
class Model:
    roots: list[Group]
    millimetres: float = 1.0  # The length of the file's unit.
    up: Axis | None = None  # Only glTF says which way is up.
    copyright: str | None = None
