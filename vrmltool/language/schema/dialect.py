"""The three versions of VRML that can be read."""

from enum import StrEnum

from vrmltool.language.schema.node_type import NodeType
from vrmltool.language.schema.vrml1 import VRML1
from vrmltool.language.schema.vrml97 import VRML97


class Dialect(StrEnum):
    VRML1 = "1.0"
    DRAFT = "draft"  # The Moving Worlds draft of 1996 is read as VRML97, once it has been respelt.
    VRML97 = "97"

    @property
    def node_types(self) -> dict[str, NodeType]:
        return VRML1 if self is Dialect.VRML1 else VRML97

    @property
    def label(self) -> str:
        return {"1.0": "VRML 1.0", "draft": "the 1996 draft", "97": "VRML97"}[self.value]

    @property
    def header(self) -> str:
        return "#VRML V1.0 ascii" if self is Dialect.VRML1 else "#VRML V2.0 utf8"
