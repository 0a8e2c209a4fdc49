"""What the standards say about nodes, as data: field types, and each dialect's node types with their traits.

The package reads no file and depends on nothing. There is no second list of fields, nor of the types that
group, sense, bind or hold URLs: other packages ask a `NodeType` or a `FieldSpec`.
"""

from vrmltool.language.schema.dialect import Dialect
from vrmltool.language.schema.fields import Access, Element, FieldSpec, FieldType, Image, Range, Resource
from vrmltool.language.schema.node_type import CHILD, NodeType, Trait
from vrmltool.language.schema.vrml1 import VRML1
from vrmltool.language.schema.vrml97 import VRML97, types_with

__all__ = [
    "CHILD",
    "VRML1",
    "VRML97",
    "Access",
    "Dialect",
    "Element",
    "FieldSpec",
    "FieldType",
    "Image",
    "NodeType",
    "Range",
    "Resource",
    "Trait",
    "types_with",
]
