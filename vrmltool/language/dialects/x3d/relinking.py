"""The last step, which makes the DEFs, USEs and ROUTEs of a scope agree again after nodes were dropped or moved."""

from vrmltool.common.diagnostics import quoted
from vrmltool.language.dialects.x3d.scope import Scope
from vrmltool.language.syntax import tree


class Relinker:
    """Defines each node in the first of its places that is left, and USEs it in the others."""

    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._defined: set[tree.Node] = set()
        self._early_routes: list[tree.Route] = []

    def items(self, items: list[tree.Item], holder: tree.Item | None = None) -> list[tree.Item]:
        """`holder` is the node in whose field the items stand, or the declaration whose value they are."""
        relinked = []
        for item in items:
            if item in self._scope.removed:
                continue
            relinked.append(self._item(item, holder))
            if sibling := self._sibling_of(item, holder):
                relinked.append(self._item(sibling, holder))
        return [item for item in relinked if item]

    def _sibling_of(self, item: tree.Item, holder: tree.Item | None) -> tree.Node | None:
        """A Script's field is no place in the scene, so a node has no sibling there."""
        node = self._scope.used.get(item) if isinstance(item, tree.Use) else item
        if isinstance(node, tree.Node) and not isinstance(holder, tree.Declaration):
            return self._scope.siblings.get(node)
        return None

    def last_items(self) -> list[tree.Item]:
        """What goes to the end of the scope: the added items, and the ROUTEs that stood before one of their nodes."""
        self._scope.removed.difference_update(self._scope.added_roots)
        items = self.items(self._scope.added_roots)
        for route in self._early_routes:
            missing = self._undefined_end(route)
            if missing is None:
                items.append(self._renamed(route))
                continue
            message = f"{quoted(missing.text)} has no form in VRML97, so this ROUTE is left out"
            self._scope.file.approximate(route, message, lost=True)
        return items

    def _item(self, item: tree.Item, holder: tree.Item | None) -> tree.Item | None:
        if isinstance(item, tree.Node):
            return self._place(item, item, holder)
        if isinstance(item, tree.Use) and item in self._scope.used:
            return self._place(self._scope.used[item], item, holder)
        if isinstance(item, tree.List):
            item.items = self.items(item.items, holder)
        elif isinstance(item, tree.LABELLED) and isinstance(item.value, tree.List | tree.Node | tree.Use):
            value = self.items([item.value], item if isinstance(item, tree.Declaration) else holder)
            if len(value) == 1:
                item.value = value[0]  # type: ignore[assignment]
            else:
                item.value = tree.List(value) if value or item.name == "children" else tree.Word("NULL")
        elif isinstance(item, tree.Route):
            if not self._undefined_end(item):
                return self._renamed(item)
            self._early_routes.append(item)
            return None
        return item

    def _place(self, node: tree.Node, item: tree.Item, holder: tree.Item | None) -> tree.Item | None:
        if node in self._scope.removed:
            return None
        # A Script's field keeps the node itself, because the program knows that node's fields.
        replacement = self._scope.replacements.get(node)
        if replacement and holder is not replacement and not isinstance(holder, tree.Declaration):
            node = replacement
        if node not in self._defined:
            self._defined.add(node)
            node.items = self.items(node.items, node)
            return node
        if isinstance(item, tree.Use):
            return tree.Use(self._scope.name_of(node), item.start, item.end)
        return tree.Use(self._scope.name_of(node))

    def _undefined_end(self, route: tree.Route) -> tree.Word | None:
        """A name that the file never defined does not count, because the builder reports it."""
        for name in (route.from_node, route.to_node):
            if name in self._scope.ends and self._scope.ends[name] not in self._defined:
                return name
        return None

    def _renamed(self, route: tree.Route) -> tree.Route:
        for name in (route.from_node, route.to_node):
            if name in self._scope.ends:
                name.text = self._scope.name_of(self._scope.ends[name])
        return route
