"""Keeping each DEF before its USEs when XML's child elements have been sorted into their fields.

XML may interleave the children of two fields, as an H-Anim figure does with `skeleton` and `joints`. The tree has each
field once, so a USE may come to stand before its node. The two then change places, which leaves the graph as it was.
"""

from vrmltool.common.diagnostics import Sink, quoted
from vrmltool.common.diagnostics.catalogue.syntax import XML
from vrmltool.common.source import Source
from vrmltool.language.syntax import tree


class UseOrder:
    """One walk over a tree. `targets` has the node that each USE means in the order of the XML."""

    def __init__(self, targets: dict[tree.Use, tree.Node], source: Source, sink: Sink) -> None:
        self._targets = targets
        self._source = source
        self._sink = sink
        self._visited: set[tree.Node] = set()
        self._names: dict[str, tree.Node] = {}

    def restore(self, items: list[tree.Item]) -> None:
        for index, item in enumerate(items):
            items[index] = self._in_place_of(item)

    def _in_place_of(self, item: tree.Item) -> tree.Item:
        if isinstance(item, tree.Node):
            return self._node_or_use(item, item)
        if isinstance(item, tree.Use) and item in self._targets:
            return self._node_or_use(self._targets[item], item)
        if isinstance(item, tree.List):
            self.restore(item.items)
        elif isinstance(item, tree.LABELLED) and item.value:
            item.value = self._in_place_of(item.value)  # type: ignore[assignment]
        elif isinstance(item, tree.Proto):
            outer = self._names
            self._names = {}
            self.restore(item.interface.items)
            self.restore(item.items)
            self._names = outer
        return item

    def _node_or_use(self, node: tree.Node, written: tree.Node | tree.Use) -> tree.Node | tree.Use:
        """The node itself where it first occurs, and a USE of it anywhere else."""
        if node not in self._visited:
            self._visited.add(node)
            if node.name:
                self._names[node.name] = node
            self.restore(node.items)
            return node
        assert node.name
        if self._names.get(node.name) is not node:
            message = f"{quoted(node.name)} names several nodes in different fields, and another of them is used here"
            place = self._source.place(written.start)
            self._sink.report(XML, place, message, hint="give each node a name of its own", lost=True)
        return written if isinstance(written, tree.Use) else tree.Use(node.name, node.start, node.start)
