"""Going through nodes without following each USE."""

from collections.abc import Callable, Iterable

from vrmltool.scene import Node


def parts(node: Node) -> list[Node]:
    """All that a node holds, drawn or not."""
    return [*node.held(), *node.inner.roots] if node.inner else node.held()


def within(nodes: Iterable[Node], following: Callable[[Node], list[Node]] = parts) -> dict[Node, None]:
    """The nodes and all that follows from them, each once, in the order of the text."""
    found: dict[Node, None] = {}
    waiting = list(nodes)[::-1]
    while waiting:
        if (node := waiting.pop()) not in found:
            found[node] = None
            waiting += following(node)[::-1]
    return found
