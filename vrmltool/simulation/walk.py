"""Going through nodes without following each USE."""

from collections.abc import Callable, Iterable

from vrmltool.scene import Node
from vrmltool.scene.node import reachable


def parts(node: Node) -> list[Node]:
    """All that a node holds, drawn or not."""
    return [*node.held(), *node.inner.roots] if node.inner else node.held()


def within(nodes: Iterable[Node], following: Callable[[Node], list[Node]] = parts) -> dict[Node, None]:
    return reachable(nodes, following)
