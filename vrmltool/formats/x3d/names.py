"""The names of nodes and of PROTOs in an X3D file."""

from collections.abc import Iterable

from vrmltool.common.numbering import Numbering
from vrmltool.formats.x3d.markup import xml_name
from vrmltool.language.scene import Node, Scene
from vrmltool.language.scene.writer import owners_of_names
from vrmltool.language.schema import NodeType


def node_names(scene: Scene) -> dict[Node, str]:
    """An xs:ID for each node that has a DEF name.

    An ID is unique in the whole file, even across PROTOs. Of several nodes with one name, the one that a link leads to
    keeps it, and the others get a number.
    """
    assert scene.document
    scopes = scene.source_scopes()
    owners: dict[str, Node] = {}
    for scope in reversed(scopes):
        owners |= owners_of_names(scope.nodes, scene.document.source, first=False)
    names = {node: name for name, node in {xml_name(name): node for name, node in owners.items()}.items()}
    taken = _TakenNames(names.values())
    for scope in scopes:
        for node in scope.nodes:
            if node.name and node not in names:
                names[node] = taken.add_numbered(xml_name(node.name))
    return names


def prototype_names(scene: Scene) -> dict[NodeType, str]:
    """A name for each PROTO and EXTERNPROTO.

    X3D allows no second declaration of a name in one scope. The one that another file's EXTERNPROTO finds keeps it.
    """
    names: dict[NodeType, str] = {}
    scopes = scene.source_scopes()
    taken = _TakenNames({xml_name(kind.name) for scope in scopes for kind in scope.prototypes})
    for scope in scopes:
        first = {xml_name(kind.name): kind for kind in reversed(scope.prototypes)}
        first |= {xml_name(kind.name): kind for kind in reversed(scope.prototypes) if kind.body}
        for kind in scope.prototypes:
            name = xml_name(kind.name)
            names[kind] = name if first[name] is kind else taken.add_numbered(name)
    return names


class _TakenNames:
    def __init__(self, names: Iterable[str]) -> None:
        self._names = set(names)
        self._numbering = Numbering("_")

    def add_numbered(self, stem: str) -> str:
        """Take the stem, or if that is taken, the stem with its next free number."""
        name = self._numbering.free_name(stem, lambda candidate: candidate in self._names)
        self._names.add(name)
        return name
