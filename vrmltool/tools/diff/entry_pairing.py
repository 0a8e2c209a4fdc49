"""Decides which entry of the old outline has become which entry of the new one.

Names do not count, and many nodes have the same values, so an entry is known mainly by its neighbours. Of two like
TimeSensors, for example, one is that whose interpolator drives the door. A wrong pair can only add to the changes that
are reported, never hide one, because every pair is compared afterwards.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator

from vrmltool.language.scene import Node
from vrmltool.language.scene.writer import legal_name
from vrmltool.tools.diff.entries import Entry
from vrmltool.tools.diff.outline import Outline
from vrmltool.tools.diff.values import key_of

Key = Callable[[Entry], Hashable | None]  # An entry whose key is None takes no part in that step.

MOST_ROUNDS = 8  # An entry's surroundings take in the entries that are at most this many links away.


class EntryPairing:
    """`partners` maps each entry of either world to its counterpart, if it has one."""

    def __init__(self, old: Outline, new: Outline) -> None:
        self.partners: dict[Entry, Entry] = {}
        self._old, self._new = old.entries, new.entries
        self._neighbours = _neighbours(old) | _neighbours(new)
        values = {entry: _values_key(entry) for entry in self._neighbours}
        bound = {*old.model.bound, *new.model.bound}
        own_keys = {entry: hash((values[entry], entry.content, entry.node in bound)) for entry in values}
        surroundings = self._surroundings(own_keys)
        old_names, new_names = Counter(map(_name, self._old)), Counter(map(_name, self._new))
        shared_names = (old_names.keys() & new_names.keys()) - {None}
        unique_names = {name for name in shared_names if old_names[name] == new_names[name] == 1}

        # 1. Pair the entries that have kept their values and a name which no other has.
        self._pair_by(lambda entry: (_name(entry), own_keys[entry]) if _name(entry) in unique_names else None)

        # 2. Pair those around which nothing has changed, whatever they are called.
        self._spread(surroundings.get)
        self._pair_by(lambda entry: (surroundings[entry], _name(entry)))
        self._pair_by(surroundings.get)

        # 3. Pair those that have kept their names, and then the unchanged entries that are linked to them as before.
        self._pair_by(lambda entry: _name(entry) and (_name(entry), values[entry], entry.content))
        self._pair_by(lambda entry: _name(entry) and (_name(entry), values[entry]))
        self._pair_by(_name, only_if_unique=True)
        self._spread(lambda entry: (values[entry], entry.content))
        self._spread(values.get)

        # 4. Pair those that hold or act on the same shapes, and then those that only have the same values.
        self._pair_by(lambda entry: (values[entry], entry.content))
        self._pair_by(lambda entry: entry.content or None, only_if_unique=True)
        self._spread(values.get)
        self._pair_by(lambda entry: None if entry.is_passive else values[entry])

        # 5. Pair the rest by their links, names or descriptions, and those without a name in the order of the text.
        self._spread(lambda entry: _name(entry) if _name(entry) in shared_names else "")
        self._pair_by(_name)
        self._pair_by(_description)
        self._pair_by(lambda entry: None if entry.name else entry.is_passive)

    def number_pairs(self) -> dict[Entry, int]:
        """Return a number for each paired entry, which its counterpart has too."""
        numbers = {}
        for number, entry in enumerate(self._old):
            if entry in self.partners:
                numbers[entry] = numbers[self.partners[entry]] = number
        return numbers

    def _surroundings(self, keys: dict[Entry, int]) -> dict[Entry, int]:
        """Mix the keys of each entry's neighbours into its own, until that tells no more entries apart."""
        for _ in range(MOST_ROUNDS):
            refined = {}
            for entry, neighbours in self._neighbours.items():
                around = sum(hash((relation, keys[neighbour])) for relation, neighbour in neighbours)
                refined[entry] = hash((keys[entry], around))
            is_stable = len(set(refined.values())) == len(set(keys.values()))
            keys = refined
            if is_stable:
                break
        return keys

    def _pair_by(self, key: Key, *, only_if_unique: bool = False) -> None:
        """Pair the entries that have the same type and key, in the order of their outlines."""
        old_groups, new_groups = self._groups(self._old, key), self._groups(self._new, key)
        for group_key, old_entries in old_groups.items():
            new_entries = new_groups.get(group_key, [])
            if only_if_unique and (len(old_entries), len(new_entries)) != (1, 1):
                continue
            for old, new in self._unpaired(old_entries, new_entries):
                self._pair(old, new)
                if not only_if_unique:  # The choice among equals was free, and the neighbours have to follow it.
                    self._pair_neighbours(old, key)

    def _spread(self, key: Key) -> None:
        """Pair the neighbours of all the entries that have been paired so far."""
        if len(self.partners) < 2 * min(len(self._old), len(self._new)):
            for entry in [entry for entry in self._old if entry in self.partners]:
                self._pair_neighbours(entry, key)

    def _pair_neighbours(self, start: Entry, key: Key) -> None:
        """Spread out from a paired old entry, depth first, pairing the neighbours that have the same link and key."""
        waiting = [self._like_neighbours(start, key)]
        while waiting:
            pair = next(waiting[-1], None)
            if pair is None:
                waiting.pop()
            else:
                self._pair(*pair)
                waiting.append(self._like_neighbours(pair[0], key))

    def _like_neighbours(self, old: Entry, key: Key) -> Iterator[tuple[Entry, Entry]]:
        groups: dict[Hashable, tuple[list[Entry], list[Entry]]] = defaultdict(lambda: ([], []))
        for side, entry in enumerate((old, self.partners[old])):
            for relation, neighbour in self._neighbours[entry]:
                if neighbour not in self.partners and key(neighbour) is not None:
                    groups[relation, neighbour.type_name, key(neighbour)][side].append(neighbour)
        for old_entries, new_entries in groups.values():
            yield from self._unpaired(old_entries, new_entries)

    def _groups(self, entries: list[Entry], key: Key) -> dict[Hashable, list[Entry]]:
        groups: dict[Hashable, list[Entry]] = defaultdict(list)
        for entry in entries:
            if entry not in self.partners and key(entry) is not None:
                groups[entry.type_name, key(entry)].append(entry)
        return groups

    def _unpaired(self, old_entries: list[Entry], new_entries: list[Entry]) -> Iterator[tuple[Entry, Entry]]:
        """Yield the next entry of each list that is still unpaired at the time when it is asked for."""
        old_left = (entry for entry in old_entries if entry not in self.partners)
        new_left = (entry for entry in new_entries if entry not in self.partners)
        return zip(old_left, new_left, strict=False)

    def _pair(self, old: Entry, new: Entry) -> None:
        self.partners[old] = new
        self.partners[new] = old


def _neighbours(outline: Outline) -> dict[Entry, list[tuple[Hashable, Entry]]]:
    """Return, for each entry, its parent, its children and the entries that it is linked to, each with the relation."""
    neighbours: dict[Entry, list[tuple[Hashable, Entry]]] = {entry: [] for entry in outline.entries}
    first_entries: dict[Node, Entry] = {}

    def join(first: Entry, relation: Hashable, second: Entry) -> None:
        neighbours[first].append((("to", relation), second))
        neighbours[second].append((("from", relation), first))

    for entry in outline.entries:
        first = first_entries.setdefault(entry.node, entry)
        if first is not entry and entry.node in outline.model.events.live:
            join(entry, "USE", first)
        if entry.context and entry.context.parent:
            join(entry, entry.context.position, entry.context.parent)
    for link in outline.links:
        if link.source in first_entries and link.target in first_entries:
            join(first_entries[link.source], (link.source_field, link.target_field), first_entries[link.target])
    return neighbours


def _values_key(entry: Entry) -> int:
    frame = None if entry.frame is None else (entry.frame.round(5) + 0.0).tobytes()
    is_switched_off = entry.context and entry.context.is_switched_off
    return hash((key_of(entry.values), key_of(entry.inner_values), frame, is_switched_off))


def _name(entry: Entry) -> str | None:
    return legal_name(entry.name) if entry.name else None


def _description(entry: Entry) -> str | None:
    description = entry.values.get("description")
    return description.text if description and description.value else None
