"""The plain nodes that do the work of kits, manipulators, Files and extension nodes."""

from vrmltool.language.dialects.vrml1.factory import NodeFactory, copy_origin
from vrmltool.language.dialects.vrml1.open_inventor.nodes import stand_in
from vrmltool.language.scene import Node, new_node
from vrmltool.language.schema.inventor_files import INVENTOR
from vrmltool.language.schema.inventor_kits import DEFAULT_PARTS, KITS, MANIPULATORS

FILE_INLINE = INVENTOR["WWWInline"].extended(())  # A WWWInline of this type stands for a File.


class StandIns:
    """Gives the same stand-in each time that a node is met, so that a USE stays one."""

    def __init__(self, factory: NodeFactory) -> None:
        self._factory = factory
        self._made: dict[Node, Node] = {}

    def of(self, node: Node) -> Node:
        """The stand-in, or the node itself if it needs none."""
        if node not in self._made:
            self._made[node] = self._make(node)
        return self._made[node]

    def _make(self, node: Node) -> Node:
        kind = node.kind.name
        if node.kind.role is None:
            alternate = node.values.get("alternateRep")
            if not isinstance(alternate, Node):
                return node
            self._factory.approximate(node, None, f"the alternateRep of {kind} is drawn in its place")
            return stand_in("Group", node, children=[alternate])
        if kind in KITS:
            return _kit(node)
        if kind == "NodeKitListPart":
            container = node["containerNode"]
            return stand_in("Group", node, children=[container] if container else [])
        if kind in MANIPULATORS:
            self._factory.approximate(node, None, f"a {kind} becomes a {MANIPULATORS[kind]}, without its handles")
            return stand_in(MANIPULATORS[kind], node, **node.values)
        if kind == "File":
            inline = new_node(FILE_INLINE, {"name": node["name"]}, node.file, node.syntax, node.name)
            copy_origin(inline, "name", node, "name")
            return inline
        return node


def _kit(kit: Node) -> Node:
    group, part_names = KITS[kit.kind.name]
    parts = []
    for name in part_names.split():
        if kit[name]:
            parts.append(kit[name])
        elif name in DEFAULT_PARTS and name not in kit.values:
            parts.append(new_node(INVENTOR[DEFAULT_PARTS[name]], {}, kit.file, kit.syntax))
    return stand_in(group, kit, children=parts)
