"""Measuring a scene as if every USE were followed, while visiting each node only once."""

from itertools import repeat

from vrmltool.common.diagnostics import Sink, quoted
from vrmltool.common.diagnostics.catalogue.scene import RECURSION
from vrmltool.common.limits import Limits
from vrmltool.language.scene.node import Node, Prototype
from vrmltool.language.schema import Trait


def below(node: Node) -> list[Node]:
    """The nodes that a walk of the drawn scene may visit next.

    Those nodes are the first node of an instance's body, the roots of an Inline, or the nodes in the fields of any
    other node but a Script.
    """
    if isinstance(node.kind, Prototype):
        return node.inner.roots[:1] if node.inner else []
    if node.inner:
        return node.inner.roots
    return node.held() if node.kind.node_fields and Trait.SCRIPT not in node.kind.traits else []


def check_graph(roots: list[Node], sink: Sink, limits: Limits) -> None:
    """Cut cycles, and refuse a scene that is too deep or too large to walk. Raises WorldError."""
    sizes: dict[Node, int] = {}  # Leaves, which are most nodes, are left out: their size and depth are 1.
    depths: dict[Node, int] = {}
    path: dict[Node, list[Node]] = {}
    total = 0
    for root in roots:
        waiting = [root]
        while waiting:
            node = waiting[-1]
            if node in path:
                # The walk is back from the node's children. `map` sums them faster than a generator would.
                children = path.pop(node)
                size = 1 + sum(map(sizes.get, children, repeat(1)))
                depth = 1 + max(map(depths.get, children, repeat(1)), default=0)
                sizes[node] = size
                depths[node] = depth
                if size > limits.instances:
                    raise limits.refusal("instances", node.place(), "the number of nodes, with each USE counted,")
                if depth > limits.depth:
                    raise limits.refusal("depth", node.place(), "the depth of nesting")
            elif node not in sizes:
                # The node is new. It stays on the stack while the walk visits its children.
                children = below(node)
                if children:
                    path[node] = children
                    if not path.keys().isdisjoint(children):
                        path[node] = _cut_cycle(node, path, sink)
                    waiting += path[node]
                    continue
            waiting.pop()
        total += sizes.get(root, 1)
        if total > limits.instances:
            raise limits.refusal("instances", root.place(), "the number of nodes, with each USE counted,")


def _cut_cycle(node: Node, path: dict[Node, list[Node]], sink: Sink) -> list[Node]:
    """Report and remove the references from `node` to its ancestors. Returns the children that remain."""
    ancestor = next(child for child in path[node] if child in path)
    message = f"{quoted(ancestor.name or ancestor.kind.name)} contains itself"
    sink.report(RECURSION, ancestor.place(), message, related=(node.place(), "through this node"), lost=True)
    node.inner = None
    for name in node.kind.node_fields:
        value = node[name]
        if node.kind.fields[name].type.many:
            node.store(name, [child for child in value if child not in path])
        elif value in path:
            node.store(name, None)
    return below(node)
