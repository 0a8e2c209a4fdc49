"""The nodes of an Open Inventor file, in versions 1.0 to 2.1."""

from vrmltool.language.schema.inventor import INVENTOR_FIELDS, INVENTOR_NODES
from vrmltool.language.schema.node_type import NodeType
from vrmltool.language.schema.vrml1 import VRML1

INVENTOR: dict[str, NodeType] = {
    name: kind.extended(INVENTOR_FIELDS.get(name, ())) for name, kind in (VRML1 | INVENTOR_NODES).items()
}
