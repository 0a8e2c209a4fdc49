"""Open Inventor nodes and fields that exporters left in VRML 1.0 files. They are reported, and still read."""

from vrmltool.schema.fields import FieldSpec
from vrmltool.schema.node_type import NodeType
from vrmltool.schema.vrml1 import enum

INVENTOR_NODES: dict[str, NodeType] = {}

# Fields that Inventor has on a standard node, by the node's type.
INVENTOR_FIELDS: dict[str, tuple[FieldSpec, ...]] = {
    "Separator": tuple(enum(name, "AUTO ON OFF") for name in ("renderCaching", "boundingBoxCaching", "pickCulling")),
}
