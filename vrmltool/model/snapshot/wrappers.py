"""Recognizes a wrapper: a world with no Viewpoint and no Shape of its own, which only inlines the real one.

Clause 4.6.10 never binds a node of an Inline at load, so a wrapper would open at the default view, often under the
ground, and without its sky.
"""

from collections.abc import Iterable
from typing import NamedTuple

from vrmltool.language.scene import Node, Scene
from vrmltool.language.scene.graph import below
from vrmltool.language.scene.node import reachable
from vrmltool.language.schema import Trait


class WrappedNode(NamedTuple):
    node: Node
    depth: int  # How many Inlines lie between the node and the top file.


def outside_inlines(node: Node) -> list[Node]:
    """Do as `below`, for a walk that stays out of the files of Inlines."""
    return [] if Trait.INLINE in node.kind.traits else below(node)


def wrapped_bindables(scene: Scene) -> dict[str, WrappedNode]:
    """Return, by type, the first bindable nodes of the world that this scene wraps. Most worlds wrap none.

    A type is left out if the wrapper has its own node of it. The real world may be a wrapper in its turn.
    """
    roots = scene.roots
    first: dict[str, WrappedNode] = {}
    depth = 0
    while roots:
        nodes = reachable(roots, _above_shapes)
        for node in _with_trait(nodes, Trait.BINDABLE):
            first.setdefault(node.kind.name, WrappedNode(node, depth))
        if _with_trait(nodes, Trait.VIEWPOINT) or _with_trait(nodes, Trait.SHAPE):
            break
        real = _real_inline(_with_trait(nodes, Trait.INLINE))
        roots = below(real) if real else []
        depth += 1
    return {kind: wrapped for kind, wrapped in first.items() if wrapped.depth}


def _above_shapes(node: Node) -> list[Node]:
    return [] if Trait.SHAPE in node.kind.traits else outside_inlines(node)


def _real_inline(inlines: list[Node]) -> Node | None:
    """Of several Inlines, the real world is the only one with a Viewpoint, if it also has most of the Shapes.

    Otherwise the file is an assembly, and a Viewpoint in one of its pieces was not chosen for the whole.
    """
    if len(inlines) == 1:
        return inlines[0]
    candidates = [inline for inline in inlines if _count_under([inline], Trait.VIEWPOINT)]
    if len(candidates) == 1 and 2 * _count_under(candidates, Trait.SHAPE) > _count_under(inlines, Trait.SHAPE):
        return candidates[0]
    return None


def _count_under(inlines: list[Node], trait: Trait) -> int:
    return len(_with_trait(reachable(inlines, below), trait))


def _with_trait(nodes: Iterable[Node], trait: Trait) -> list[Node]:
    return [node for node in nodes if trait in node.kind.traits]
