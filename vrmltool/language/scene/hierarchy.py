"""The transformation hierarchy (4.4.4): what each grouping node holds and selects, and the parents of each node."""

from collections.abc import Callable, Iterable, Sequence

from vrmltool.common.maths import Floats, compose
from vrmltool.language.scene.node import Node, reachable

TRANSFORM_FIELDS = ("translation", "rotation", "scale", "scaleOrientation", "center")


def children_of(group: Node) -> Sequence[Node]:
    """Return a grouping node's children, whether they are drawn or not."""
    if field := group.kind.children_field:
        children: Sequence[Node] = group.values.get(field, ())
        return children
    return group.inner.roots if group.inner else ()


def selected_children(group: Node) -> Sequence[Node]:
    """Return the children that a viewer may be shown: a Switch's choice, and all the children of any other group."""
    if "whichChoice" not in group.kind.fields:
        return children_of(group)
    choice = group["whichChoice"]
    return children_of(group)[choice : choice + 1] if choice >= 0 else ()


def contents_of(node: Node) -> list[Node]:
    """Return all the nodes that a node holds, drawn or not: those in its fields, and the roots of its body or file."""
    return [*node.held(), *node.inner.roots] if node.inner else node.held()


def subtrees(nodes: Iterable[Node]) -> dict[Node, None]:
    """Return the nodes and all their contents at any depth, each once."""
    return reachable(nodes, contents_of)


def transform_matrix(transform: Node) -> Floats:
    return compose(*(transform[name] for name in TRANSFORM_FIELDS))


class ParentIndex(dict[Node, list[Node | None]]):
    """The parents of each node under `roots`, one for each place where it is written or USEd. None is the root.

    Nodes and parents are in the order of the scene. `children` is called once for each node, so the time does not
    depend on how often USE repeats a node, and a cycle does no harm.
    """

    def __init__(self, roots: Iterable[Node], children: Callable[[Node], Sequence[Node]]) -> None:
        self.rank: dict[Node | None, int] = {}  # Each parent ranks higher than all the parents below it.
        path: list[Node | None] = [None]
        unvisited = [iter(roots)]
        while path:
            for child in unvisited[-1]:
                parents = self.setdefault(child, [])
                parents.append(path[-1])
                if len(parents) > 1:
                    continue
                if below := children(child):
                    path.append(child)
                    unvisited.append(iter(below))
                    break
            else:
                unvisited.pop()
                self.rank[path.pop()] = len(self.rank)
