"""Handling a token that the grammar has no place for: report it once, repair the stack, and let parsing go on."""

from itertools import takewhile
from typing import Any

from vrmltool.common.diagnostics import quoted
from vrmltool.common.diagnostics.catalogue.syntax import SYNTAX, UNBALANCED
from vrmltool.language.syntax import tree
from vrmltool.language.syntax.lalr import LalrParser
from vrmltool.language.syntax.recovery.braces import Braced, BraceFinder, last_node
from vrmltool.language.syntax.recovery.errors import SyntaxErrors

FIELD_LIKE = ("NAME", "NUMBER_FIELD", "FIELD", "EVENT")
DESCRIPTIONS = {
    "NUMBERS": "number",
    "STRING": "string",
    "LBRACKET": "list",
    "WORD_LIST": "list",
    "OPEN": "node",
    "FIELD": "declaration",
    "EVENT": "declaration",
    "WORD": "value",
    "FLAGS": "value",
}


def _title(container: object) -> str:
    if isinstance(container, tree.Node):
        return quoted(container.type)
    return f"PROTO {quoted(container.name)}" if isinstance(container, tree.Proto) else "the list"


def _trailing_statements(unclosed: tree.List) -> list[tree.Item]:
    """The statements that follow plain values in a list, and so belong after it."""
    plain = list(takewhile(lambda item: isinstance(item, tree.String | tree.Numbers | tree.Word), unclosed.items))
    return unclosed.items[len(plain) :] if plain else []


class Recovery:
    """The parser's `on_error`. It chooses a repair by the token, the stack and the file's unpaired marks."""

    def __init__(self, parser: LalrParser, errors: SyntaxErrors) -> None:
        self._parser = parser
        self._errors = errors
        self._braces = BraceFinder(errors.document, errors.prototypes)
        self._bracketed: tree.List | None = None  # The latest list whose brackets were supplied by a repair.
        self._inner_brackets = 0
        # For each list of items, by its id: the offset up to which the list has been searched for a missing `[`.
        self._searched_for_bracket: dict[int, int] = {}

    @property
    def _top(self) -> Any:
        return self._parser.values[-1]

    def __call__(self, symbol: str, value: Any) -> None:
        top = self._top
        if symbol == "END":
            self._end_of_file(value)
        elif not self._parser.accepts("DISCARD"):
            self._unfinished_statement(top, symbol, value)
        elif symbol == "RBRACE":
            self._closing_brace(value)
        elif symbol == "RBRACKET":
            self._closing_bracket(value)
        elif symbol == "LBRACE":
            self._opening_brace(value)
        elif symbol in FIELD_LIKE:
            self._field_outside_node(symbol, value)
        else:
            self._unexpected_value(symbol, value)

    def _unfinished_statement(self, waiting: Any, symbol: str, value: Any) -> None:
        parser = self._parser
        errors = self._errors
        after_interface = isinstance(waiting, tree.Proto | tree.ExternProto) and not parser.accepts("LBRACKET")
        after_interface |= isinstance(waiting, tree.ExternProto) and parser.accepts("MISSING")
        if after_interface and symbol in ("RBRACKET", "FIELD", "EVENT") and errors.unclosed_brackets < 0:
            # The earlier `]` was not the end of the interface, so the interface is opened again.
            del parser.states[-1]
            del parser.values[-1]
            parser.feed(type(waiting).__name__.upper(), waiting)
            parser.feed("LBRACKET", waiting.interface)
            self._extra_bracket(waiting.interface.end)
        elif symbol == "RBRACKET" and waiting and parser.accepts("MISSING") and errors.unclosed_brackets < 0:
            errors.unclosed_brackets += 1
            errors.report(UNBALANCED, value - 1, value, "'[' is missing before this ']'")
            parser.feed("LBRACKET", tree.List([], value - 1))
        else:
            self._complete(waiting, value if isinstance(value, int) else value.start)
        parser.feed(symbol, value)

    def _complete(self, waiting: Any, offset: int) -> None:
        """Supply what a field, a declaration or a PROTO is still waiting for."""
        parser = self._parser
        errors = self._errors
        if parser.accepts("MISSING"):
            if waiting is not None:
                message = f"{quoted(waiting.name)} has no value"
                errors.report(SYNTAX, waiting.start, waiting.end, message, lost=type(waiting) is tree.Declaration)
            parser.feed("MISSING", None)
        elif parser.accepts("LBRACKET"):
            gap = errors.offset_for_opener(waiting.name_start + len(waiting.name))
            errors.report(UNBALANCED, gap, gap, f"'[' is missing after {quoted(waiting.name)}")
            parser.feed("LBRACKET", tree.List([], offset))
            if errors.unclosed_brackets < 0:
                errors.unclosed_brackets += 1
            else:
                parser.feed("RBRACKET", offset)
        else:
            end = waiting.interface.end
            errors.report(UNBALANCED, end - 1, end, f"'{{' is missing after the interface of {_title(waiting)}")
            errors.unclosed_braces += 1
            parser.feed("LBRACE", offset)

    def _end_of_file(self, end: int) -> None:
        parser = self._parser
        while len(parser.values) > 1:
            if self._in_unclosed_list() and _trailing_statements(self._top):
                self._close_list()
                continue
            only_braces = all(isinstance(item, tree.Node | tree.Proto | tree.Field) for item in parser.values[1:])
            closed = False
            if only_braces and parser.accepts("RBRACE"):
                closed = self._close_node(guess=len(parser.values) == 2)
            if not closed:
                self._truncated(end)
        parser.feed("END", end)

    def _truncated(self, end: int) -> None:
        parser = self._parser
        inner = next((item for item in reversed(parser.values) if isinstance(item, tree.Node | tree.Proto)), None)
        last = len(self._errors.document.source.text.rstrip())
        self._errors.report(
            UNBALANCED,
            last,
            last,
            f"the file ends inside {_title(inner) if inner else 'a statement'}",
            hint="it may have been cut short",
            related=(inner.start, "opened here") if inner else None,
            lost=True,
        )
        self._errors.suppress(0, end + 1)
        while len(parser.values) > 1:
            closer = next((symbol for symbol in ("RBRACE", "RBRACKET") if parser.accepts(symbol)), None)
            if closer:
                parser.feed(closer, end)
            else:
                self._complete(self._top, end)

    def _close_node(self, *, guess: bool) -> bool:
        """Supply the brace that the innermost open node lacks, and say whether that was done.

        If neither the fields nor the indentation show where the brace belongs, it is supplied only with `guess`.
        """
        node: Braced = self._top
        found = self._braces.missing(node, self._outer_container())
        if found is None:
            if not guess:
                return False
            node.end = self._braces.end_of_content(node)
            found = node, self._braces.offset_for_closer(node), []
        culprit, offset, following = found
        message = f"'}}' is missing at the end of {_title(culprit)}"
        self._errors.report(UNBALANCED, offset, offset, message, related=(culprit.start, "opened here"))
        self._errors.unclosed_braces -= 1
        self._parser.feed("RBRACE", node.end)
        self._top.items += following
        return True

    def _outer_container(self) -> object:
        """The container of the innermost node. In VRML97, a node that directly holds another is unclosed too."""
        values = self._parser.values
        index = len(values) - 2
        while isinstance(values[index], tree.Node) and not self._errors.document.dialect.is_like_vrml1:
            index -= 1
        return values[index] if hasattr(values[index], "items") else values[index - 1]

    def _close_list(self, follower: int | None = None) -> None:
        """Supply a missing `]`. `follower` is the offset of a mark that usually shares its line, as in `] {`."""
        unclosed: tree.List = self._top
        following = _trailing_statements(unclosed)
        del unclosed.items[len(unclosed.items) - len(following) :]
        offset = self._braces.offset_for_closer(unclosed)
        if follower and offset == self._braces.end_of_content(unclosed):
            offset = follower
        message = "']' is missing at the end of this list"
        self._errors.report(UNBALANCED, offset, offset, message, related=(unclosed.start, "opened here"))
        self._errors.unclosed_brackets -= 1
        self._parser.feed("RBRACKET", self._braces.end_of_content(unclosed))
        if following:
            self._top.items += following

    def _in_unclosed_list(self) -> bool:
        return self._parser.accepts("RBRACKET") and self._errors.unclosed_brackets > 0

    def _extra_brace(self, offset: int) -> None:
        self._errors.unclosed_braces += 1
        self._errors.report(UNBALANCED, offset, offset + 1, "this '}' is one too many")

    def _closing_brace(self, end: int) -> None:
        errors = self._errors
        if self._in_unclosed_list() and errors.unclosed_braces < 0:
            errors.report(UNBALANCED, end - 1, end, "'}' stands where ']' belongs", related=(self._top.start, "opened"))
            errors.unclosed_braces += 1
            errors.unclosed_brackets -= 1
            self._parser.feed("RBRACKET", end)
        elif self._in_unclosed_list():
            self._close_list()
            self._parser.feed("RBRACE", end)
        else:
            self._extra_brace(self._braces.extra(self._top.items, end - 1) or end - 1)

    def _closing_bracket(self, end: int) -> None:
        errors = self._errors
        in_node = self._parser.accepts("RBRACE")
        if self._inner_brackets:
            self._inner_brackets -= 1
        elif in_node and errors.unclosed_brackets < 0 < errors.unclosed_braces:
            errors.report(UNBALANCED, end - 1, end, "']' stands where '}' belongs", related=(self._top.start, "opened"))
            errors.unclosed_braces -= 1
            errors.unclosed_brackets += 1
            self._parser.feed("RBRACE", end)
        elif in_node and errors.unclosed_brackets >= 0 and any("RBRACKET" in state for state in self._parser.states):
            self._close_node(guess=True)
            self._parser.feed("RBRACKET", end)
        else:
            self._extra_bracket(end)

    def _extra_bracket(self, end: int) -> None:
        self._errors.unclosed_brackets += 1
        if not self._bracket_last_value(end):
            self._errors.report(UNBALANCED, end - 1, end, "this ']' is one too many")

    def _bracket_last_value(self, end: int) -> bool:
        """Make a list of the last field's value and the nodes after it, as if its '[' were there."""
        items = self._top.items
        index = len(items) - 1
        searched = self._searched_for_bracket.get(id(items), 0)
        while index >= 0 and isinstance(items[index], tree.Node | tree.Use | tree.Route):
            index = -1 if items[index].end < searched else index - 1
        self._searched_for_bracket[id(items)] = end
        field = items[index] if index >= 0 else None
        if not isinstance(field, tree.HOLDERS) or field.value is None:
            return False
        if index + 1 < len(items) and not isinstance(field.value, tree.Node | tree.Use | tree.List):
            return False  # Nodes do not share a list with strings or numbers.
        if isinstance(field, tree.Declaration) and not (field.type or "").startswith("MF"):
            return False
        if isinstance(field.value, tree.List):
            return field.value is self._bracketed
        self._no_opening_bracket(field)
        field.value = self._bracketed = tree.List([field.value, *items[index + 1 :]], field.value.start, end)
        del items[index + 1 :]
        return True

    def _no_opening_bracket(self, holder: tree.Field | tree.Declaration | tree.ExternProto) -> None:
        end = holder.interface.end if isinstance(holder, tree.ExternProto) else tree.name_span(holder)[1]
        offset = self._errors.offset_for_opener(end)
        self._errors.report(UNBALANCED, offset, offset, f"'[' is missing after {quoted(holder.name)}")

    def _opening_brace(self, end: int) -> None:
        if self._in_unclosed_list():
            self._close_list(end - 1)
            self._parser.feed("LBRACE", end)
        elif self._errors.unclosed_braces > 0:
            self._errors.unclosed_braces -= 1
            self._errors.report(UNBALANCED, end - 1, end, "this '{' is one too many")
        else:
            self._errors.report(SYNTAX, end - 1, end, "a node type is missing before '{'", lost=True)
            self._parser.feed("DISCARD", None)
            self._parser.feed("OPEN", tree.Node("", None, [], end - 1, end - 1))

    def _field_outside_node(self, symbol: str, field: tree.Field | tree.Declaration) -> None:
        parser = self._parser
        items = self._top.items
        closed = last_node(items)
        if self._in_unclosed_list():
            self._close_list()
            parser.feed(symbol, field)
        elif isinstance(closed, tree.Node) and closed is items[-1] and self._errors.unclosed_braces < 0:
            self._extra_brace(self._braces.extra(closed.items, closed.end - 1) or closed.end - 1)
            parser.feed("OPEN", items.pop())
            parser.feed(symbol, field)
        elif parser.accepts("NUMBERS") and isinstance(field, tree.Field):
            # Only the field's type can say what is wrong with a word in a list.
            items.append(tree.Word(field.name, *tree.name_span(field)))
            if field.value:
                items.append(field.value)
        else:
            what = "a declaration" if isinstance(field, tree.Declaration) else quoted(field.name)
            where = "in this list" if parser.accepts("RBRACKET") else "outside a node"
            message = f"{what} cannot stand {where}"
            lost = symbol != "NAME"  # After a bare name, the value comes as a token of its own.
            self._errors.report(SYNTAX, field.start, field.start + len(field.name), message, lost=lost)
            if symbol == "FIELD":
                parser.feed("DISCARD", None)

    def _unexpected_value(self, symbol: str, value: Any) -> None:
        parser = self._parser
        errors = self._errors
        items = self._top.items
        last = items[-1] if items else None
        in_external = len(parser.values) > 1 and isinstance(parser.values[-2], tree.ExternProto)
        if in_external and symbol in ("LBRACKET", "STRING") and items and self._in_unclosed_list():
            self._close_list(value.start)  # The EXTERNPROTO's URLs have begun, so its interface has ended.
            parser.feed(symbol, value)
        elif symbol == "LBRACKET" and (errors.unclosed_brackets > 0 or parser.accepts("NUMBERS")):
            errors.report(UNBALANCED, value.start, value.start + 1, "this '[' is one too many")
            errors.unclosed_brackets -= 1
            if errors.unclosed_brackets < 0:
                self._inner_brackets += 1
        elif symbol in ("ROUTE", "PROTO", "EXTERNPROTO") or (symbol == "OPEN" and self._in_unclosed_list()):
            self._close_list()  # The open list is an interface, as any other list takes a statement.
            parser.feed(symbol, value)
        elif isinstance(last, tree.Field) and isinstance(last.value, tree.Word) and last.value.text[0].islower():
            # As in `solid coordIndex [`, the word that was taken for a value is the next field's name.
            word = last.value
            errors.report(SYNTAX, *tree.name_span(last), f"{quoted(last.name)} has no value")
            last.value = None
            parser.feed("NAME", tree.Field(word.text, None, word.start))
            parser.feed(symbol, value)
        elif symbol == "STRING" and self._joins_strings(last):
            assert isinstance(last, tree.HOLDERS) and last.value
            if last.value is not self._bracketed:
                if errors.unclosed_brackets < 0:
                    self._no_opening_bracket(last)
                else:
                    hint = 'put several strings in [ ], and write a quote inside a string as \\"'
                    errors.report(SYNTAX, value.start, value.end, f"{quoted(last.name)} has a second value", hint=hint)
                last.value = self._bracketed = tree.List([last.value], last.value.start)
            self._bracketed.items.append(value)
            self._bracketed.end = value.end
        else:
            self._report_unexpected(symbol, value.start, last)
            parser.feed("DISCARD", None)
            parser.feed(symbol, value)

    def _joins_strings(self, last: object) -> bool:
        value = last.value if isinstance(last, tree.HOLDERS) else None
        return isinstance(value, tree.String) or (value is not None and value is self._bracketed)

    def _report_unexpected(self, symbol: str, start: int, last: object) -> None:
        if isinstance(last, tree.Declaration) and last.value is None:
            holder = f"an {last.access}" if last.access.startswith("event") else "a field of an EXTERNPROTO"
            self._errors.report(SYNTAX, start, start + 1, f"{holder} takes no value")
        else:
            message = f"this {DESCRIPTIONS.get(symbol, symbol)} belongs to no field"
            self._errors.report(SYNTAX, start, start + 1, message, lost=True)
