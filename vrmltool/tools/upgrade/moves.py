"""Whether a ROUTE or a PROTO may move to a legal place. `upgrade` asks for the tree, and `--fix` for the text."""

from bisect import bisect_left
from collections import defaultdict

from vrmltool.language.scene import Scene
from vrmltool.language.syntax import tree


class Definitions:
    """The offsets of the DEFs of each name, in the file's own scope and in the body of each PROTO."""

    def __init__(self, source_scopes: list[Scene]) -> None:
        protos: dict[Scene, tree.Item | None] = {}  # the PROTO of each body
        for scope in source_scopes:
            for kind in scope.prototypes:
                if kind.body:
                    protos[kind.body] = kind.syntax
        self._starts: dict[tuple[tree.Item | None, str], list[int]] = defaultdict(list)
        for scope in source_scopes:
            for node in scope.nodes:
                if node.name and node.syntax:
                    self._starts[protos.get(scope), node.name].append(node.syntax.start)

    def route_may_move(self, route: tree.Route, proto: tree.Item | None, offset: int) -> bool:
        """Whether both names of a ROUTE in the body of `proto`, or of the file, mean the same nodes at `offset`."""
        return self._def_numbers(route, proto, route.start) == self._def_numbers(route, proto, offset)

    def _def_numbers(self, route: tree.Route, proto: tree.Item | None, offset: int) -> list[int]:
        """Number the DEFs that the two names mean. If either name is not defined yet, both mean their last DEF."""
        starts = [self._starts.get((proto, end.text), []) for end in (route.from_node, route.to_node)]
        earlier = [bisect_left(of_name, offset) for of_name in starts]
        return earlier if all(earlier) else [len(of_name) for of_name in starts]


def movable_protos(values: tree.List) -> set[tree.Item]:
    """Return the PROTOs that may move out of a list, to before it.

    A PROTO may pass neither a declaration which it may need, nor a node that would become its instance.
    """
    movable: set[tree.Item] = set()
    used: set[str] = set()
    for item in values.items:
        if isinstance(item, tree.PROTOTYPES):
            if item.name in used:
                break
            movable.add(item)
            continue
        inside = tree.walk([item])
        if any(isinstance(inner, tree.PROTOTYPES) for inner in inside):
            break
        used.update(inner.type for inner in inside if isinstance(inner, tree.Node))
    return movable
