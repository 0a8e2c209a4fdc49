"""Resolves a user's name for a node: `Door`, `House/Door` within an Inline or an instance, or `TouchSensor#2`."""

from collections import Counter
from collections.abc import Container, Iterable

from vrmltool.common.diagnostics import CallError, did_you_mean, printable, quoted
from vrmltool.language.scene import Node, Scene
from vrmltool.language.schema import FieldSpec

MOST_LISTED = 30


class Names:
    """Maps names to nodes and back. Its tables are made on first use, so a run that names nothing pays nothing."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._created = 0
        self._created_scopes: dict[Scene, str] = {}
        self._created_by_name: dict[str, Scene] = {}
        self._local: dict[Scene, dict[str, Node]] = {}
        self._labels: dict[Scene, dict[Node, str]] = {}
        self._paths: dict[Node, str] = {}  # The labels that have been asked for, with their scopes.
        self._owners: dict[Scene, tuple[Scene, Node] | None] | None = None
        self._scope_of: dict[Node, Scene] = {}

    def add(self, scene: Scene) -> None:
        """Register a scope that a Script has made, under the name `created#N`."""
        self._created += 1
        name = self._created_scopes[scene] = f"created#{self._created}"
        self._created_by_name[name] = scene
        if self._owners is not None:
            self._index_scopes([scene])

    def keep_only(self, scopes: Container[Scene]) -> None:
        """Forget all other scopes that Scripts have made. Those that stay keep their numbers."""
        self._created_scopes = {scope: name for scope, name in self._created_scopes.items() if scope in scopes}
        self._created_by_name = {name: scope for scope, name in self._created_scopes.items()}
        self.invalidate()

    def invalidate(self) -> None:
        """Drop the tables, because the scopes have changed."""
        self._local = {}
        self._labels = {}
        self._paths = {}
        self._owners = None
        self._scope_of = {}

    def find(self, name: str) -> Node | None:
        """Return the node with a name, or None. Raises CallError if several have an equal claim to it."""
        if node := self._scene.names.get(name) or self._follow(self._scene, name):
            return node
        first, _, rest = name.partition("/")
        if first in self._created_by_name:
            return self._follow(self._created_by_name[first], rest)
        found: dict[Node, None] = {}
        for scope in self._scopes():
            if candidate := self._follow(scope, name):
                found[candidate] = None
        if len(found) > 1:
            raise CallError(f"{quoted(name)} could be any of: {listed(map(self.label, found))}")
        return next(iter(found), None)

    def near(self, node: Node, name: str) -> Node | None:
        """Look up a DEF name as a node sees it: in its own scope, or else in the nearest one around it."""
        owners = self._scopes()
        scope = self._scope_of.get(node, self._scene)
        while name not in scope.names:
            owner = owners[scope]
            if owner is None:
                break
            scope = owner[0]
        return scope.names.get(name) or self._scene.names.get(name)

    def node(self, name: str) -> Node:
        if node := self.find(name):
            return node
        names: list[str] = []
        for scope in self._scopes():
            names += map(self.label, scope.names.values())
        raise wrong_name(f"no node is named {quoted(name)}", name, names, "the names are")

    def field(self, name: str, *, receiving: bool = False) -> tuple[Node, FieldSpec]:
        """Resolve `NAME.field` to the node and its eventIn if `receiving`, or else its field or eventOut."""
        owner, _, word = name.rpartition(".")
        if not owner:
            raise CallError(f"write NAME.field, not {quoted(name)}")
        node = self.node(owner)
        kind = node.kind
        if receiving:
            usable = {field.name: field for field in kind.fields.values() if field.receives}
            spec = kind.event_in(word)
        else:
            usable = {field.name: field for field in kind.fields.values() if field.holds_value or field.sends}
            spec = usable.get(word) or kind.event_out(word)
        if spec is None:
            what = "eventIn" if receiving else "field or eventOut"
            raise wrong_name(f"{quoted(owner)} has no {what} {quoted(word)}", word, list(usable), "it has")
        return node, spec

    def label(self, node: Node) -> str:
        """Return a name that `find` resolves to this node."""
        if node not in self._paths:
            self._scopes()
            if node not in self._scope_of:
                return node.name or node.kind.name
            self._paths[node] = self._path_to(node)
        return self._paths[node]

    def _path_to(self, node: Node) -> str:
        owners, scope = self._scopes(), self._scope_of[node]
        parts = [self._tables(scope)[1][node]]
        while owner := owners[scope]:
            scope, node = owner
            parts.append(self._tables(scope)[1][node])
        if scope in self._created_scopes:
            parts.append(self._created_scopes[scope])
        return "/".join(reversed(parts))

    def _follow(self, scope: Scene, path: str) -> Node | None:
        if node := scope.names.get(path):  # A DEF name may have a slash in it.
            return node
        node = None
        for part in path.split("/"):
            inner = node.inner if node else scope
            if inner is None:
                return None
            table = self._tables(inner)[0] if "#" in part else inner.names
            node = table.get(part)
            if node is None:
                return None
        return node

    def _tables(self, scope: Scene) -> tuple[dict[str, Node], dict[Node, str]]:
        """Return a scope's nodes by their numbered names, `Type#N` and `Name#N`, and the best label of each node."""
        if scope not in self._local:
            table = self._local[scope] = {}
            labels = self._labels[scope] = {}
            counts: Counter[str] = Counter()
            for node in scope.nodes:
                words = [node.kind.name] if node.kind.name else []
                if node.name and node.name != node.kind.name:
                    words.append(node.name)
                for word in words:
                    counts[word] += 1
                    labels[node] = f"{word}#{counts[word]}"
                    table[labels[node]] = node
            labels.update({node: name for name, node in scope.names.items() if name == node.name})
        return self._local[scope], self._labels[scope]

    def _scopes(self) -> dict[Scene, tuple[Scene, Node] | None]:
        """Map each scope to the scope and the node that hold it, or to None if nothing does."""
        if self._owners is None:
            self._owners = {}
            self._index_scopes([self._scene, *self._created_scopes])
        return self._owners

    def _index_scopes(self, tops: list[Scene]) -> None:
        assert self._owners is not None
        scopes = [scope for scope in tops if scope not in self._owners]
        self._owners.update(dict.fromkeys(scopes))
        for scope in scopes:
            for node in scope.nodes:
                self._scope_of.setdefault(node, scope)
                if node.inner is not None and node.inner not in self._owners:
                    self._owners[node.inner] = scope, node
                    scopes.append(node.inner)


def listed(names: Iterable[str]) -> str:
    names = list(dict.fromkeys(names))
    more = f", and {len(names) - MOST_LISTED:,} more" if len(names) > MOST_LISTED else ""
    return ", ".join(map(printable, names[:MOST_LISTED])) + more


def wrong_name(problem: str, word: str, right: list[str], introduction: str) -> CallError:
    lines = [problem]
    if suggestion := did_you_mean(word, right):
        lines.append(suggestion)
    lines.append(f"{introduction}: {listed(right) or 'none'}")
    return CallError("\n".join(lines))
