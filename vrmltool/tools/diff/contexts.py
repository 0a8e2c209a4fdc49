"""Compares where things stand: in which group that moves or chooses, and under which sensors and lights."""

from collections.abc import Hashable, Iterable, Iterator

from vrmltool.tools.diff.entries import Context, Entry, Scope


class Contexts:
    """Gives contexts of the two worlds the same key if they agree in the entries that both worlds have.

    An entry with no counterpart is left out, because it is reported itself. A new TouchSensor is thus one change, and
    not one more for each shape that it watches. `numbers` has the same number for both entries of each pair.
    """

    def __init__(self, numbers: dict[Entry, int]) -> None:
        self._numbers = numbers
        self._scope_numbers: dict[Scope, int] = {}
        self._distinct_scopes: dict[Hashable, int] = {}

    def key(self, context: Context | None) -> Hashable:
        if context is None:
            return None
        nearest = next(self.groups_around(context), None)
        group = (self._numbers[nearest[0]], nearest[1]) if nearest else None
        return group, self._scope_number(context.scope)

    def groups_around(self, context: Context | None) -> Iterator[tuple[Entry, int | None]]:
        """Yield the paired groups around a context from the inside out, each with the choice or level that it is in."""
        while context and context.parent:
            if context.parent in self._numbers:
                yield context.parent, context.position
            context = context.parent.context

    def acting_on(self, context: Context | None) -> list[Entry]:
        """Return the paired sensors, lights and PROTO instances of a context's scope."""
        if context is None:
            return []
        entries = list(context.scope.others)
        for level in context.scope.sensors:
            entries += level
        return [entry for entry in entries if entry in self._numbers]

    def _scope_number(self, scope: Scope) -> int:
        if scope not in self._scope_numbers:
            levels = tuple(level for level in map(self._paired, scope.sensors) if level)
            key = levels, self._paired(scope.others)
            self._scope_numbers[scope] = self._distinct_scopes.setdefault(key, len(self._distinct_scopes))
        return self._scope_numbers[scope]

    def _paired(self, entries: Iterable[Entry]) -> frozenset[int]:
        return frozenset(self._numbers[entry] for entry in entries if entry in self._numbers)
