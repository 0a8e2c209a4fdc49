"""The node types that a document is built with."""

from vrmltool.language.schema import Dialect, NodeType
from vrmltool.language.schema.x3d_types import x3d_node_types
from vrmltool.language.syntax import tree


def built_in_types(document: tree.Document) -> dict[str, NodeType]:
    """The types of a document's dialect. Those of X3D also depend on what the file's head says."""
    if document.dialect is not Dialect.X3D or document.x3d is None:
        return document.dialect.node_types
    return x3d_node_types(from_version_4=document.x3d.version >= (4, 0), in_radians=is_in_radians(document))


def is_in_radians(document: tree.Document) -> bool:
    """False only if a UNIT statement of X3D gives the angles another unit."""
    units = document.x3d.units if document.x3d else []
    return all(unit.factor == 1 for unit in units if unit.category == "angle")
