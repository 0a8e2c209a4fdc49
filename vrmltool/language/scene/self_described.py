"""VRML 1.0 nodes that describe themselves with `fields [ ]` and `isA`."""

from vrmltool.language.schema import Access, FieldSpec, NodeType
from vrmltool.language.schema.fields import VRML1_TYPES, SFNode, declare
from vrmltool.language.schema.inventor import INVENTOR_NODES
from vrmltool.language.schema.vrml1 import CHILDREN
from vrmltool.language.syntax import tree

DESCRIPTION_FIELDS = ("fields", "isA")


def described_type(node: tree.Node, built_in: dict[str, NodeType]) -> NodeType | None:
    """The type that a node declares for itself, if it does. It extends the first known type that it `isA`."""
    values = {item.name: item.value for item in node.items if isinstance(item, tree.Field)}
    if "fields" not in values:
        return None
    words = _words(values["fields"])
    specs: list[FieldSpec] = []
    for type_name, name in zip(words[::2], words[1::2], strict=False):
        if type_name in VRML1_TYPES and name != CHILDREN.name:
            specs.append(declare(Access.FIELD, VRML1_TYPES[type_name], name))
        elif type_name == SFNode.name:  # Open Inventor's alternateRep has this type.
            specs.append(declare(Access.FIELD, SFNode, name))
    known = {**INVENTOR_NODES, **built_in}
    base_names = [node.type, *_words(values.get("isA"))]
    base = next((known[name] for name in base_names if name in known), None)
    if base is None:
        return NodeType(node.type, None, *specs, CHILDREN)
    return base.extended(spec for spec in specs if spec.name not in base.fields)


def _words(value: tree.Value | None) -> list[str]:
    items = [item for item in tree.entries(value) if isinstance(item, tree.Word | tree.String)]
    return [item.text if isinstance(item, tree.Word) else item.value for item in items]
