"""The versions of VRML, and of its relatives, that can be read."""

from enum import StrEnum

from vrmltool.language.schema.node_type import NodeType
from vrmltool.language.schema.vrml1 import VRML1
from vrmltool.language.schema.vrml97 import VRML97
from vrmltool.language.schema.x3d_types import x3d_node_types


class Dialect(StrEnum):
    INVENTOR = "inventor"  # Open Inventor 1.0 to 2.1, as text.
    VRML1 = "1.0"
    DRAFT = "draft"  # The Moving Worlds draft of 1996 is read as VRML97, once it has been respelt.
    VRML97 = "97"
    X3D = "x3d"  # Versions 3.0 to 4.1, in XML or in the classic encoding. `Document.x3d` tells which.

    @property
    def is_like_vrml1(self) -> bool:
        """Whether children stand bare in their group, and nodes set a state for the nodes after them."""
        return self in (Dialect.VRML1, Dialect.INVENTOR)

    @property
    def node_types(self) -> dict[str, NodeType]:
        if self is Dialect.INVENTOR:
            from vrmltool.language.schema.inventor_files import INVENTOR

            return INVENTOR
        if self is Dialect.X3D:
            return x3d_node_types(from_version_4=True, in_radians=True)
        return VRML1 if self is Dialect.VRML1 else VRML97

    @property
    def label(self) -> str:
        return {
            "1.0": "VRML 1.0",
            "draft": "the 1996 draft",
            "97": "VRML97",
            "x3d": "X3D",
            "inventor": "Open Inventor",
        }[self.value]

    @property
    def header(self) -> str:
        if self is Dialect.INVENTOR:
            return "#Inventor V2.1 ascii"
        if self is Dialect.X3D:
            return "#X3D V3.3 utf8"
        return "#VRML V1.0 ascii" if self is Dialect.VRML1 else "#VRML V2.0 utf8"
