"""Fixes that need the whole file: an illegal name with its uses, a statement out of place, a node without its field.

The builder reports these faults as it meets them, too early to know the edits. They are the repairs that `upgrade`
makes in the tree, here made in the text, so that no other byte changes.
"""

import re
from collections import defaultdict
from collections.abc import Callable
from functools import cached_property
from itertools import takewhile

from vrmltool.common.diagnostics import Edit, plural, quoted
from vrmltool.common.diagnostics.catalogue.scene import (
    ILLEGAL_NAME,
    MISPLACED_STATEMENT,
    MISSING_FIELD_NAME,
    UNDEFINED_NAME,
)
from vrmltool.common.diagnostics.sink import Finding
from vrmltool.common.source import LINE_END
from vrmltool.language.links.following import NewName
from vrmltool.language.scene import Node
from vrmltool.language.scene.corrections import legal_names
from vrmltool.language.scene.symbols import Namespace, Symbol, Symbols
from vrmltool.language.scene.writer import legal_name
from vrmltool.language.syntax import tree
from vrmltool.language.syntax.patterns import COMMENT, FORBIDDEN_IN_VRML1_NAME
from vrmltool.language.syntax.positions import enclosing
from vrmltool.tools.lint.fixing import Fix
from vrmltool.tools.lint.renaming import (
    Export,
    Fragment,
    export_of,
    fragments_in,
    named_by,
    relinking_edits,
    renaming_edits,
)
from vrmltool.tools.lint.survey import Survey
from vrmltool.tools.upgrade.moves import Definitions, movable_protos

REST_OF_LINE = re.compile(rf"[ \t,]*+({COMMENT})?(?=[\r\n]|\Z)")
INDENT_REACH = 2000


def repairs(survey: Survey) -> list[Fix]:
    """The fixes for the file's own wanted faults, where one repair is evident."""
    repairer = _Repairer(survey)
    by_code: dict[str, Callable[[Finding], Fix | None]] = {
        ILLEGAL_NAME.name: repairer.rename,
        MISPLACED_STATEMENT.name: repairer.move_out_of_list,
        UNDEFINED_NAME.name: repairer.move_after_definitions,
        MISSING_FIELD_NAME.name: repairer.name_the_field,
    }
    fixes = []
    for fault in survey.read_faults:
        repair = by_code.get(fault.code.name)
        if not repair or fault.lost or fault.fix:
            continue
        if not survey.findings.is_wanted(fault.code, fault.place):
            continue
        if fix := repair(fault):
            fixes.append(fix)
    return fixes


class _Repairer:
    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self._document = survey.document
        self._text = survey.document.source.text
        self._relinked: set[Export] = set()
        self._movable: dict[tree.Field, set[tree.Item]] = {}
        self._held: dict[Node, dict[object, set[str]]] = {}

    @cached_property
    def _symbols(self) -> list[Symbol]:
        return [symbol for symbol in Symbols(self._document).all if symbol.namespace is not Namespace.FIELD]

    # Names

    @cached_property
    def _by_start(self) -> dict[int, Symbol]:
        return {symbol.definition.start: symbol for symbol in self._symbols}

    @cached_property
    def _new_names(self) -> dict[str, str]:
        names = [*self._document.dialect.node_types, *(symbol.name for symbol in self._symbols)]
        if self._survey.vrml1:
            return legal_names(names, lambda name: FORBIDDEN_IN_VRML1_NAME.sub("_", legal_name(name)))
        return legal_names(names)

    @cached_property
    def _fragments(self) -> dict[Export, list[Fragment]]:
        found = defaultdict(list)
        for fragment in fragments_in(self._document, self._survey.files.resolver):
            found[fragment.export].append(fragment)
        return found

    def rename(self, finding: Finding) -> Fix | None:
        """The name of a field is left alone, because scripts and other files use it in ways that cannot be followed."""
        symbol = self._by_start.get(finding.place.start)
        if symbol is None or symbol.name not in self._new_names:
            return None
        new = self._new_names[symbol.name]
        if symbol.namespace is Namespace.TYPE and self._survey.script_reach.may_create(symbol.name):
            return None
        edits = renaming_edits(symbol, new)
        renamed = {}
        export = export_of(symbol, self._document)
        if export and export not in self._relinked:
            self._relinked.add(export)  # Where a name is defined twice, the first fix takes the links.
            renamed = {export: new}
            edits += relinking_edits(self._fragments[export], renamed)
        uses = f", with {plural(len(edits) - 1, 'use')}" if len(edits) > 1 else ""
        fix = _fix(finding, edits, f"{quoted(symbol.name)} is now {quoted(new)}{uses}", renamed)
        if fix is None:
            return None
        return fix._replace(new_name=NewName(symbol.name, new, named_by(symbol, self._document)))

    # Statements

    def move_out_of_list(self, finding: Finding) -> Fix | None:
        path = enclosing(self._document.items, finding.place.start)
        match path[-4:]:
            case [tree.Node(), tree.Field() | tree.Declaration(), tree.List() as values, tree.Route()]:
                edits = self._route_moved(path, values.end)
                return _fix(finding, edits, "the ROUTE now stands after the ']'")
            case [tree.Node(), tree.Field() as field, tree.List(), tree.Proto() | tree.ExternProto() as proto]:
                edits = self._proto_moved(proto, field)
                return _fix(finding, edits, f"{quoted(proto.name)} now stands before {quoted(field.name)}")
        return None

    def move_after_definitions(self, finding: Finding) -> Fix | None:
        path = enclosing(self._document.items, finding.place.start)
        if not (path and isinstance(path[-1], tree.Route)):
            return None
        proto = _innermost_proto(path)
        edits = self._route_moved(path, (proto or self._document).items[-1].end)
        return _fix(finding, edits, f"the ROUTE now stands at the end of the {'PROTO' if proto else 'file'}")

    @cached_property
    def _definitions(self) -> Definitions:
        return Definitions(self._survey.source_scopes)

    def _route_moved(self, path: list[tree.Item], after: int) -> list[Edit]:
        """The edits that move a ROUTE to the offset `after`, or none if a name would then mean another node."""
        route = path[-1]
        assert isinstance(route, tree.Route)
        if not self._definitions.route_may_move(route, _innermost_proto(path), after):
            return []
        lines = self._own_lines(route)
        rest = REST_OF_LINE.match(self._text, after)
        if lines and rest:
            return [Edit(*lines, ""), Edit(rest.end(), rest.end(), self._text[slice(*lines)])]
        return [
            self._removal(route),
            Edit(after, after, f" {self._text[route.start : route.end]}{'' if rest else ' '}"),
        ]

    def _proto_moved(self, proto: tree.Proto | tree.ExternProto, field: tree.Field) -> list[Edit]:
        assert isinstance(field.value, tree.List)
        if field not in self._movable:
            self._movable[field] = movable_protos(field.value)
        if proto not in self._movable[field]:
            return []
        lines = self._own_lines(proto)
        before = self._end_of_previous_line(field.start)
        if lines and before is not None:
            return [Edit(before, before, self._text[slice(*lines)]), Edit(*lines, "")]
        return [Edit(field.start, field.start, f"{self._text[proto.start : proto.end]} "), self._removal(proto)]

    def _end_of_previous_line(self, offset: int) -> int | None:
        """The offset of the line end before `offset`, or None unless only blanks stand between the two."""
        reach = max(0, offset - INDENT_REACH)
        line_start = reach + len(self._text[reach:offset].rstrip(" \t"))
        for size in (2, 1):  # A CRLF is tried before a lone CR or LF.
            if line_end := LINE_END.fullmatch(self._text, max(0, line_start - size), line_start):
                return line_end.start()
        return None

    def _own_lines(self, item: tree.Item) -> tuple[int, int] | None:
        """The span of an item's whole lines, or None if it shares them with anything but a comment."""
        start = self._end_of_previous_line(item.start)
        rest = REST_OF_LINE.match(self._text, item.end)
        if start is None or rest is None:
            return None
        before_comment = self._text[item.end : rest.end()].partition("#")[0]
        return None if "," in before_comment else (start, rest.end())

    def _removal(self, item: tree.Item) -> Edit:
        start = self._end_of_previous_line(item.start)
        rest = REST_OF_LINE.match(self._text, item.end)
        if start is not None and rest and not rest[1]:
            return Edit(start, rest.end(), "")
        return Edit(item.start, item.end, "")

    # Nodes without a field

    @cached_property
    def _nodes(self) -> dict[tree.Item | None, Node]:
        by_syntax: dict[tree.Item | None, Node] = {}
        for scope in self._survey.source_scopes:
            for node in scope.nodes:
                by_syntax[node.syntax] = node
        return by_syntax

    def name_the_field(self, finding: Finding) -> Fix | None:
        """Put one run of bare nodes into their field. The builder reports the next run only after that."""
        # 1. Find the first bare node, and the field that the builder has put it in.
        match enclosing(self._document.items, finding.place.start)[-2:]:
            case [tree.Node() as holder, tree.Node() | tree.Use() as first] if holder in self._nodes:
                node = self._nodes[holder]
                index = holder.items.index(first)
            case _:
                return None
        name = self._field_holding(node, first)
        if name is None:
            return None

        # 2. Take the nodes after it that belong in the same field.
        run = list(takewhile(lambda item: self._field_holding(node, item) == name, holder.items[index:]))

        # 3. Write the field's name, or extend the field if it is written directly before the run.
        written = [item for item in holder.items if isinstance(item, tree.Field) and item.name == name]
        is_list = node.kind.fields[name].type.many
        closing = Edit(run[-1].end, run[-1].end, " ]")
        if not written and is_list:
            edits = [Edit(first.start, first.start, f"{name} [ "), closing]
        elif not written:
            edits = [Edit(first.start, first.start, f"{name} ")]
        elif written != holder.items[index - 1 : index] or not is_list:
            return None
        else:
            value = written[0].value
            if isinstance(value, tree.List):
                edits = [Edit(value.end - 1, value.end, " "), closing]
            elif isinstance(value, tree.Node | tree.Use):
                edits = [Edit(value.start, value.start, "[ "), closing]
            else:
                return None
        return _fix(finding, edits, f"{plural(len(run), 'node now stands', 'nodes now stand')} in {quoted(name)}")

    def _field_holding(self, node: Node, item: tree.Item) -> str | None:
        """The field in which the builder has put a node that stands bare, if only one can be meant."""
        if not isinstance(item, tree.Node | tree.Use):
            return None
        fields = self._held_by(node).get(item.name if isinstance(item, tree.Use) else item, set())
        return next(iter(fields)) if len(fields) == 1 else None

    def _held_by(self, node: Node) -> dict[object, set[str]]:
        """The node's fields by the syntax, and by the name, of each node in them."""
        if node not in self._held:
            found = self._held[node] = defaultdict(set)
            for name in node.kind.node_fields:
                value = node[name]
                held_nodes = [value] if isinstance(value, Node) else value
                for held in held_nodes or ():
                    found[held.syntax].add(name)
                    found[held.name].add(name)
        return self._held[node]


def _innermost_proto(path: list[tree.Item]) -> tree.Proto | None:
    return next((item for item in reversed(path) if isinstance(item, tree.Proto)), None)


def _fix(finding: Finding, edits: list[Edit], description: str, renamed: dict[Export, str] | None = None) -> Fix | None:
    return Fix(finding.code.name, finding.place, tuple(sorted(set(edits))), description, renamed) if edits else None
