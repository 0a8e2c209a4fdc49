"""The traversal state of VRML 1.0: which nodes set it, which read it, and which restore it.

The walks recurse, so they run under `deep_recursion`, on a graph that has passed `check_graph`.
"""

from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from vrmltool.common.budget import Budget, Quantity
from vrmltool.language.scene import Node, Scene, new_node
from vrmltool.language.schema import VRML1

# The current node of each property type, by the type's name. The transformation is not part of it.
State: TypeAlias = dict[str, Node]
Readers: TypeAlias = Mapping[str, tuple[str, ...]]  # the properties that each type of node depends on

_APPEARANCE = ("Material", "MaterialBinding", "Texture2", "Texture2Transform")
_VERTICES = ("Coordinate3", "Normal", "NormalBinding", "TextureCoordinate2", "ShapeHints")
READS = {
    **dict.fromkeys(("Cone", "Cube", "Cylinder", "Sphere"), _APPEARANCE),
    **dict.fromkeys(("IndexedFaceSet", "IndexedLineSet", "PointSet"), _APPEARANCE + _VERTICES),
    "AsciiText": (*_APPEARANCE, "FontStyle"),
}
SEPARATORS = frozenset({"Separator", "WWWAnchor"})
INHERIT = -2  # Only Open Inventor has this value of whichChild.
ALL_CHILDREN = -3
FREE_COPIES_PER_NODE = 8

# Until a world sets a property, a node with that type's defaults stands for it. Its `syntax` is None.
INITIAL: State = {name: new_node(VRML1[name], {}) for name in (*_APPEARANCE, *_VERTICES, "FontStyle")}


def alternatives(group: Node) -> int | None:
    """The index of the child whose state outlasts a Switch or an LOD, or -1 if there is none.

    Each child of such a group starts from the group's own state. The result is None for a group whose children are
    traversed in turn. As in Inventor, an LOD does not restore the state, and its nearest level counts.
    """
    if group.kind.name == "LOD":
        return 0
    if group.kind.name != "Switch" or group["whichChild"] == ALL_CHILDREN:
        return None
    chosen: int = group["whichChild"]
    return chosen if 0 <= chosen < len(group["children"]) else -1


class Effects(NamedTuple):
    """How a node and all below it use the traversal state."""

    reads: tuple[str, ...]  # the properties that reach a shape from outside
    writes: State  # the properties that are left set afterwards


class SharedNodes:
    """Finds the nodes that are USEd, and tells when a visit to one would give the same as an earlier visit."""

    def __init__(self, scene: Scene, budget: Budget, readers: Readers = READS) -> None:
        self.copies = -FREE_COPIES_PER_NODE * len(scene.nodes)  # Work in proportion to the file's size is free.
        self._budget = budget
        self._readers = readers
        self._effects: dict[Node, Effects] = {}
        self.shared: set[Node] = set()  # nodes that a walk reaches more than once
        seen: set[Node] = set()
        waiting = list(scene.roots)
        while waiting:
            node = waiting.pop()
            if node not in self.shared:
                if node in seen:
                    self.shared.add(node)
                seen.add(node)
                waiting += node.values.get("children", ())

    def key(self, node: Node, state: State) -> Hashable:
        """A key that is equal for two visits if the node draws the same in both."""
        return (node, *[state[name] for name in self.effects(node).reads])

    def effects(self, node: Node) -> Effects:
        if node not in self._effects:
            self._effects[node] = self._compute_effects(node)
        return self._effects[node]

    def spend(self, amount: int, cause: Node) -> None:
        """Count work that the size of the file does not bound. Raises WorldError."""
        self.copies += amount
        if self.copies > 0:
            self._budget.check(Quantity.COPIES, self.copies, cause.place())

    def _compute_effects(self, node: Node) -> Effects:
        name = node.kind.name
        if name in INITIAL:
            return Effects((), {name: node})
        reads = dict.fromkeys(self._readers.get(name, ()))
        writes: State = {}
        chosen = alternatives(node)
        for index, child in enumerate(node.values.get("children", ())):
            inner = self.effects(child)
            for property_name in inner.reads:
                # A property that an earlier child has set does not come from outside the group.
                if chosen is not None or property_name not in writes:
                    reads[property_name] = None
            if chosen in (None, index):
                writes.update(inner.writes)
        return Effects(tuple(reads), {} if name in SEPARATORS else writes)


def shapes_with_state(scene: Scene, budget: Budget, readers: Readers = READS) -> list[tuple[Node, State]]:
    """Each shape with each different state that it is drawn in, including hidden choices and far levels.

    Raises WorldError past the limit on copies.
    """
    sharing = SharedNodes(scene, budget, readers)
    found: list[tuple[Node, State]] = []
    visited: set[Hashable] = set()

    def visit(nodes: Sequence[Node], state: State) -> None:
        for node in nodes:
            name = node.kind.name
            if name in INITIAL:
                state[name] = node
                continue
            if node in sharing.shared:
                key = sharing.key(node, state)
                if key in visited:
                    state.update(sharing.effects(node).writes)
                    continue
                visited.add(key)
                sharing.spend(1 + len(node.values.get("children", ())), node)
            if name in readers:
                found.append((node, state.copy()))
            elif children := node.values.get("children"):
                chosen = alternatives(node)
                if chosen is None:
                    visit(children, state.copy() if name in SEPARATORS else state)
                    continue
                entry = state.copy()
                for index, child in enumerate(children):
                    visit([child], state if index == chosen else entry.copy())

    visit(scene.roots, INITIAL.copy())
    return found
