"""What rules look at: one file's nodes by type, and what is known about their values."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sized
from contextlib import contextmanager
from functools import cached_property
from itertools import islice
from typing import Any

from vrmltool.common.budget import Budget
from vrmltool.common.diagnostics import Place
from vrmltool.common.source import Source
from vrmltool.files.world_files import Files
from vrmltool.language.scene import Node, Prototype, Scene
from vrmltool.language.schema import Dialect, NodeType, Trait, types_with
from vrmltool.language.syntax import tree
from vrmltool.language.syntax.numbers import chunks, spellings, words
from vrmltool.model.loading.loader import Loader
from vrmltool.tools.lint.findings import Findings
from vrmltool.tools.upgrade.script_reach import ScriptReach

MOST_VALUES_REVISITED = 4_000_000
OTHERS = re.compile(r"(?:\(the first of ([\d,]+) such[^']*\)|neither \w+ ([\d,]+) others? in this field)\Z")


class Survey:
    """The argument of every rule: one file's nodes, and queries about them.

    It covers the nodes of the file, of its PROTOs' definitions and of each instance's copy, but not of inlined files.
    """

    def __init__(self, scene: Scene, files: Files, budget: Budget, loader: Loader, findings: Findings) -> None:
        assert scene.document
        self.scene = scene
        self.document = scene.document
        self.vrml1 = scene.document.dialect.is_like_vrml1
        self.x3d = scene.document.dialect is Dialect.X3D
        self.files = files
        self.budget = budget
        self.loader = loader
        self.findings = findings
        self.report = findings.report

        self.source_scopes = scene.source_scopes()
        self.scopes = self.source_scopes + (scene.scopes()[1:] if scene.prototypes else [])
        self.by_kind: dict[NodeType, list[Node]] = defaultdict(list)
        by_kind = self.by_kind
        for scope in self.scopes:
            for node in scope.nodes:
                by_kind[node.kind].append(node)
        self._by_name: dict[str, list[Node]] = defaultdict(list)
        for kind, nodes in by_kind.items():
            if is_built_in(kind):
                self._by_name[kind.name] += nodes

        # Rules use the faults that the parser and the builder found, so as not to report their consequences.
        self.read_faults = [fault for fault in findings.all.values() if fault.place.file is self.document.source]
        self._fault_offsets = sorted(fault.place.start for fault in self.read_faults)
        self._loss_offsets = sorted(fault.place.start for fault in self.read_faults if fault.lost)
        self._invalid: set[tree.Item] = set()
        self._invalid_lists: set[int] = set()  # These are ids, as the copies of a PROTO share their lists.
        self._visits: dict[tuple[str, int], set[tuple[int, ...]]] = {}
        self._allowance = MOST_VALUES_REVISITED

    @contextmanager
    def one_rule(self) -> Iterator[None]:
        """What a rule notes in the survey is forgotten when it ends, so that no rule depends on another."""
        invalid = set(self._invalid)
        invalid_lists = set(self._invalid_lists)
        self._visits = {}
        self._allowance = MOST_VALUES_REVISITED
        yield
        self._invalid = invalid
        self._invalid_lists = invalid_lists

    def every(self, *types: str) -> list[Node]:
        """The nodes of these built-in types."""
        nodes: list[Node] = []
        for name in types:
            nodes += self._by_name.get(name, ())
        return nodes

    def with_known_values(self, *types: str) -> list[Node]:
        """The nodes of these built-in types whose values are all known. Rules that compare fields use these."""
        return [node for node in self.every(*types) if self.has_known_values(node)]

    def has_known_values(self, node: Node) -> bool:
        """Whether no value of the node is faulty, and none is still to be supplied by an instance through IS."""
        notes = node.notes
        if notes and (notes.faulty or any(connection.value for connection in notes.connections)):
            return False
        return not self._invalid_lists or self._invalid_lists.isdisjoint(map(id, node.values.values()))

    def has_valid_fields(self, node: Node, *fields: str) -> bool:
        """Whether these fields were given and read without a fault, whatever is wrong with the rest of the node."""
        is_own = self.document.intact and not (node.notes and node.notes.origins)
        return is_own and all(field in node.values and not self.is_invalid(node, field) for field in fields)

    def mark_invalid(self, node: Node, field: str) -> None:
        """Record that the field has been reported, so that faults which only follow from its value are not."""
        if node.kind.fields[field].type.many:
            self._invalid_lists.add(id(node[field]))
        if origin := node.origin(field):
            self._invalid.add(origin.syntax)

    def is_invalid(self, node: Node, field: str) -> bool:
        """Whether the value has had a diagnostic, and so is not what was written or meant."""
        origin = node.origin(field)
        if origin is None or origin.syntax.value is None:
            return False
        if origin.syntax in self._invalid:
            return True
        value = origin.syntax.value
        if origin.file is not self.document.source:
            return node.faulty
        return bisect_left(self._fault_offsets, value.start) < bisect_left(self._fault_offsets, value.end)

    def is_unvisited(self, purpose: str, walked: Sized, *context: object) -> bool:
        """Whether a rule should examine the list `walked`, which it has not yet done for this `purpose` and `context`.

        This avoids repeating the work for each USE or each copy of a PROTO. The file's size does not bound the number
        of contexts, so the values examined again have an allowance.
        """
        contexts = self._visits.setdefault((purpose, id(walked)), set())
        key = tuple(map(id, context))
        if key in contexts:
            return False
        if contexts:
            if len(walked) > self._allowance:
                return False
            self._allowance -= len(walked)
        contexts.add(key)
        return True

    def has_loss_between(self, start: int, end: int) -> bool:
        """Whether something between two offsets of the file could not be read."""
        return bisect_left(self._loss_offsets, start) < bisect_left(self._loss_offsets, end)

    @cached_property
    def in_definitions(self) -> set[Node]:
        """The nodes of PROTO definitions, which are only templates for those of the instances."""
        nodes: set[Node] = set()
        for scope in self.source_scopes[1:]:
            nodes.update(scope.nodes)
        return nodes

    @cached_property
    def held_by_scripts(self) -> set[Node]:
        """The nodes that a Script holds, or a node of unknown type that may be one. Any of their fields may change."""
        holders = self.every(*types_with(Trait.SCRIPT))
        for kind, nodes in self.by_kind.items():
            if not is_built_in(kind):
                holders += [node for node in nodes if node.inner is None]
        held: set[Node] = set()
        for holder in holders:
            held.update(holder.held())
        return held

    @cached_property
    def script_reach(self) -> ScriptReach:
        """What Scripts may read. A fix that writes down another value than was read has to ask it first."""
        return ScriptReach(self.scene)

    def may_respell(self, node: Node, field: str) -> bool:
        """Whether a fix may write another value that is drawn alike. A Script that read it could tell them apart."""
        is_passed_in = node.notes is not None and field in node.notes.origins
        reach = self.script_reach
        if is_passed_in and reach.has_scripts:  # Through IS, the value may also be given to a Script.
            return False
        return not reach.may_use(node, field)

    @cached_property
    def routed_fields(self) -> dict[Node, set[str]]:
        """For each node, the fields to which a ROUTE or an IS leads."""
        fields: dict[Node, set[str]] = defaultdict(set)
        for scope in self.scopes:
            for route in scope.routes:
                fields[route.target].add(route.target_field)
            for link in scope.interface_routes:
                if link.inward:
                    fields[link.node].add(link.inner)
        for node in self.in_definitions:
            if not node.notes:
                continue
            for connection in node.notes.connections:
                if connection.inward:
                    fields[node].add(connection.inner)
        return dict(fields)

    def may_change(self, node: Node, *fields: str) -> bool:
        """Whether an event may set one of the fields."""
        names = {*fields, *(f"set_{name}" for name in fields)}
        return node in self.held_by_scripts or not names.isdisjoint(self.routed_fields.get(node, ()))

    def is_shared(self, node: Node) -> bool:
        """Whether USE puts the node in more than one field."""
        return self._holders[node] > 1

    @cached_property
    def _holders(self) -> Counter[Node]:
        """For each node, the number of fields that hold it."""
        held: list[Node] = []
        for scope in self.scopes:
            for node in scope.nodes:
                if node.inner is None:
                    held += node.held()
        return Counter(held)

    def is_filled_later(self, node: Node, field: str) -> bool:
        """Whether a list is empty and an event may set it."""
        return len(node[field]) == 0 and self.may_change(node, field)


Rule = Callable[[Survey], None]


def is_built_in(kind: NodeType) -> bool:
    return kind.role is not None and not isinstance(kind, Prototype)


def is_standard(kind: NodeType) -> bool:
    """Whether the standard says what all the type's fields mean. A Script declares fields of its own."""
    return is_built_in(kind) and Trait.SCRIPT not in kind.traits


def written_value(node: Node, field: str) -> tuple[Source, list[tree.Item]]:
    """The file of a field's value, and the items that make it up."""
    origin = node.origin(field)
    return (origin.file, tree.entries(origin.syntax.value)) if origin else (node.file, [])


def number_place(node: Node, field: str, position: Any) -> Place[Source]:
    """Where the number at `position` stands, counting each number of the field from 0."""
    file, items = written_value(node, field)
    position = int(position)
    for run in items:
        if isinstance(run, tree.Numbers) and run.text is file.text:
            for chunk in chunks(run):
                count = len(words(chunk))
                if position < count:
                    number = next(islice(spellings(chunk), position, None), None)
                    if number:
                        return file.place(*number.span())
                position = max(0, position - count)
    return node.place(field)


def string_place(node: Node, field: str, value: str) -> Place[Source]:
    """Where one string of the field stands, with its quotes."""
    file, items = written_value(node, field)
    for item in items:
        if isinstance(item, tree.String):
            spelt = item.value
        elif isinstance(item, tree.Word):
            spelt = item.text
        else:
            continue
        if spelt == value and item.start != tree.NOWHERE:
            return file.place(item.start, item.end)
    return node.place(field)


def and_others(count: int, total: int | None = None) -> str:
    """The end of a message about the first of `count` faulty values."""
    if count <= 1:
        return ""
    if total:
        return f" (the first of {count:,} such among {total:,})"
    return f" (the first of {count:,} such)"


def faulty_values(message: str) -> int:
    """How many values of a list a message speaks of: as `and_others` words it, or as `bad-number` does."""
    found = OTHERS.search(message)
    if not found:
        return 1
    all_values, other_values = found.groups()
    if all_values:
        return int(all_values.replace(",", ""))
    return int(other_values.replace(",", "")) + 1
