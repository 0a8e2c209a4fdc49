"""The names that nodes and PROTOs had before an X3D export had to change them.

X3D's schema wants each DEF name once in a whole file, and forbids some characters. The export records each change in
a `meta` element, so that the world which is read back has the names that its users and its Scripts know.
"""

from collections.abc import Mapping

from vrmltool.language.scene.node import Scene
from vrmltool.language.syntax import tree

# The content of each is a list of words: a name in the file, its original, and so on. The number is a version.
NODE_NAMES = "vrmltool-node-names-1"
PROTO_NAMES = "vrmltool-proto-names-1"


def meta_content(originals: Mapping[str, str]) -> str:
    return " ".join(f"{name} {original}" for name, original in originals.items() if name != original)


def recorded_names(document: tree.Document, meta_name: str) -> dict[str, str]:
    """The original of each name that was changed."""
    originals: dict[str, str] = {}
    for meta in document.x3d.meta if document.x3d else ():
        if meta.name == meta_name:
            words = meta.content.split()
            originals.update(zip(words[::2], words[1::2], strict=False))
    return originals


def restore_names(scene: Scene, document: tree.Document) -> None:
    """Give the original names to what was built from the document. A node is still found by its name in the file."""
    node_names = recorded_names(document, NODE_NAMES)
    proto_names = recorded_names(document, PROTO_NAMES)
    if not (node_names or proto_names):
        return
    document.source.original_names = node_names
    for scope in {*scene.scopes(), *scene.source_scopes()}:
        for node in scope.nodes:
            if node.name and node.file is document.source:
                node.name = node_names.get(node.name, node.name)
                scope.names[node.name] = node
        for kind in scope.prototypes:
            if kind.file is document.source:
                kind.name = proto_names.get(kind.name, kind.name)
