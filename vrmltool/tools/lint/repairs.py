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
    """For those of the file's own wanted faults that have one evident repair of these kinds."""
    repairer = _Repairer(survey)
    by_code: dict[str, Callable[[Finding], Fix | None]] = {
        ILLEGAL_NAME.name: repairer.rename,
        MISPLACED_STATEMENT.name: repairer.move_out_of_list,
        UNDEFINED_NAME.name: repairer.move_after_definitions,
        MISSING_FIELD_NAME.name: repairer.name_the_field,
    }
    faults = (each for each in survey.read_faults if each.code.name in by_code and not (each.lost or each.fix))
    wanted = (each for each in faults if survey.findings.is_wanted(each.code, each.place))
    return [fix for each in wanted if (fix := by_code[each.code.name](each))]


class _Repairer:
    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self._document = survey.document
        self._text = survey.document.source.text
        self._followed: set[Export] = set()
        self._movable: dict[tree.Field, set[tree.Item]] = {}
        self._held: dict[Node, dict[object, set[str]]] = {}

    @cached_property
    def _symbols(self) -> list[Symbol]:
        return [each for each in Symbols(self._document).all if each.namespace is not Namespace.FIELD]

    # Names

    @cached_property
    def _by_start(self) -> dict[int, Symbol]:
        return {each.definition.start: each for each in self._symbols}

    @cached_property
    def _new_names(self) -> dict[str, str]:
        names = [*self._document.dialect.node_types, *(each.name for each in self._symbols)]
        if self._survey.vrml1:
            return legal_names(names, lambda name: FORBIDDEN_IN_VRML1_NAME.sub("_", legal_name(name)))
        return legal_names(names)

    @cached_property
    def _fragments(self) -> dict[Export, list[Fragment]]:
        found = defaultdict(list)
        for each in fragments_in(self._document, self._survey.files.resolver):
            found[each.export].append(each)
        return found

    def rename(self, finding: Finding) -> Fix | None:
        """The name of a field is left alone, because scripts and other files use it in ways that cannot be followed."""
        symbol = self._by_start.get(finding.place.start)
        if symbol is None or (new := self._new_names.get(symbol.name)) is None:
            return None
        if symbol.namespace is Namespace.TYPE and self._survey.script_reach.may_create(symbol.name):
            return None
        edits, renamed = renaming_edits(symbol, new), {}
        if (export := export_of(symbol, self._document)) and export not in self._followed:
            self._followed.add(export)  # Where a name is defined twice, the first fix takes the links.
            renamed = {export: new}
            edits += relinking_edits(self._fragments[export], renamed)
        uses = f", with {plural(len(edits) - 1, 'use')}" if len(edits) > 1 else ""
        fix = _fix(finding, edits, f"{quoted(symbol.name)} is now {quoted(new)}{uses}", renamed)
        return fix and fix._replace(new_name=NewName(symbol.name, new, named_by(symbol, self._document)))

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
        """No edits if a name would then mean another node."""
        route = path[-1]
        assert isinstance(route, tree.Route)
        if not self._definitions.route_may_move(route, _innermost_proto(path), after):
            return []
        lines, rest = self._own_lines(route), REST_OF_LINE.match(self._text, after)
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
        lines, before = self._own_lines(proto), self._end_of_previous_line(field.start)
        if lines and before is not None:
            return [Edit(before, before, self._text[slice(*lines)]), Edit(*lines, "")]
        return [Edit(field.start, field.start, f"{self._text[proto.start : proto.end]} "), self._removal(proto)]

    def _end_of_previous_line(self, offset: int) -> int | None:
        """None unless only blanks stand between there and the offset."""
        reach = max(0, offset - INDENT_REACH)
        line_start = reach + len(self._text[reach:offset].rstrip(" \t"))
        ends = (LINE_END.fullmatch(self._text, max(0, line_start - size), line_start) for size in (2, 1))
        return next((each.start() for each in ends if each), None)

    def _own_lines(self, item: tree.Item) -> tuple[int, int] | None:
        """From the line end before the item to the one after it, if it shares its lines with nothing but a comment."""
        start, rest = self._end_of_previous_line(item.start), REST_OF_LINE.match(self._text, item.end)
        if start is None or rest is None:
            return None
        return (start, rest.end()) if "," not in self._text[item.end : rest.end()].partition("#")[0] else None

    def _removal(self, item: tree.Item) -> Edit:
        start, rest = self._end_of_previous_line(item.start), REST_OF_LINE.match(self._text, item.end)
        if start is not None and rest and not rest[1]:
            return Edit(start, rest.end(), "")
        return Edit(item.start, item.end, "")

    # Nodes without a field

    @cached_property
    def _nodes(self) -> dict[tree.Item | None, Node]:
        return {node.syntax: node for scope in self._survey.source_scopes for node in scope.nodes}

    def name_the_field(self, finding: Finding) -> Fix | None:
        """Mends one run of nodes. The builder reports the next only once this one is in its field."""
        match enclosing(self._document.items, finding.place.start)[-2:]:
            case [tree.Node() as holder, tree.Node() | tree.Use() as first] if holder in self._nodes:
                node, index = self._nodes[holder], holder.items.index(first)
            case _:
                return None
        if (name := self._field_holding(node, first)) is None:
            return None
        run = list(takewhile(lambda each: self._field_holding(node, each) == name, holder.items[index:]))
        given = [each for each in holder.items if isinstance(each, tree.Field) and each.name == name]
        closing = Edit(run[-1].end, run[-1].end, " ]")
        if not given:
            is_list = node.kind.fields[name].type.many
            edits = [Edit(first.start, first.start, f"{name} {'[ ' * is_list}"), *[closing] * is_list]
        elif given != holder.items[index - 1 : index] or not node.kind.fields[name].type.many:
            return None
        elif isinstance(value := given[0].value, tree.List):
            edits = [Edit(value.end - 1, value.end, " "), closing]
        else:
            edits = [Edit(value.start, value.start, "[ "), closing] if isinstance(value, tree.Node | tree.Use) else []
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
                for held in [value] if isinstance(value := node[name], Node) else value or ():
                    found[held.syntax].add(name)
                    found[held.name].add(name)
        return self._held[node]


def _innermost_proto(path: list[tree.Item]) -> tree.Proto | None:
    return next((each for each in reversed(path) if isinstance(each, tree.Proto)), None)


def _fix(finding: Finding, edits: list[Edit], description: str, renamed: dict[Export, str] | None = None) -> Fix | None:
    return Fix(finding.code.name, finding.place, tuple(sorted(set(edits))), description, renamed) if edits else None
