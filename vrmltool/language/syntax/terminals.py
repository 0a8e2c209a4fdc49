"""Turning tokens into the terminals of vrml.lark. Each carries its piece of the tree, which the parser joins up."""

import re
from collections.abc import Iterator
from typing import Any, TypeAlias

from vrmltool.common.diagnostics import Edit, printable, quoted
from vrmltool.common.diagnostics.catalogue.reading import ENCODING
from vrmltool.common.diagnostics.catalogue.scene import BAD_DECLARATION
from vrmltool.common.diagnostics.catalogue.syntax import SYNTAX, UNBALANCED
from vrmltool.language.schema.x3d import ACCESS_BY_NAME
from vrmltool.language.syntax import tree
from vrmltool.language.syntax.folding import FoldedBodies
from vrmltool.language.syntax.lexer import DECLARED, IS_NAME, NEXT_NAME, ROUTE, Lexer, Token
from vrmltool.language.syntax.patterns import (
    COMMENT,
    CONNECTION_MARK,
    IGNORE_FLAG,
    NAME,
    NAME_CHAR,
    OUTPUT_MARK,
    STRING,
)
from vrmltool.language.syntax.recovery.errors import SyntaxErrors
from vrmltool.language.syntax.recovery.openings import REST_OF_STATEMENT, OpeningRepairs
from vrmltool.language.syntax.x3d import classic

Terminal: TypeAlias = tuple[str, Any]  # A closing mark's value is the offset after it.

LIST_ENTRY = re.compile(rf"({STRING})|{COMMENT}|({NAME})")
_WORD = rf"[ \t]++{NAME_CHAR}++"
X3D_STATEMENTS = {
    word: re.compile(rest)
    for word, rest in {
        "PROFILE": _WORD,
        "COMPONENT": r"[ \t]++[\w-]++[ \t]*+:[ \t]*+\d++",
        "META": rf"\s*+{STRING}\s*+{STRING}",
        "UNIT": _WORD * 3,
        "IMPORT": rf"{_WORD}(?:[ \t]++AS{_WORD})?",
        "EXPORT": rf"{_WORD}(?:[ \t]++AS{_WORD})?",
    }.items()
}
PADDING = re.compile(r"[\x00\x1a\s]*+\Z")


class Terminals:
    """The terminals of one text. A token of a rare kind `x` is handled by the method `_x`."""

    def __init__(self, errors: SyntaxErrors) -> None:
        self._document = errors.document
        self._errors = errors
        self._lexer = Lexer(errors.text, self._document.dialect, self._document.header.end)
        self._openings = OpeningRepairs(self._lexer, errors)
        self._words: dict[str, str] = {}  # All uses of a name share one string from here.

    def __iter__(self) -> Iterator[Terminal]:
        """Yield the terminals in the order of the text.

        This loop takes a third of the time to validate. For speed, it handles the common kinds of token in line,
        and keeps what it calls in local variables.
        """
        text = self._document.plain_text
        node_types = self._openings.node_types
        intern = self._words.setdefault
        folded = FoldedBodies(text, self._document.dialect)
        numbers = tree.Numbers
        node = tree.Node
        field = tree.Field
        # The outer loop starts the lexer again whenever a handler has moved its position.
        while True:
            for match in self._lexer.tokens():
                kind = match.lastgroup
                if kind == "rbrace":
                    yield "RBRACE", match.end()
                elif kind == "open":
                    word = match["name"]
                    start = match.start("name")
                    yield "OPEN", node(intern(word, word), None, [], start, start)
                elif kind == "folded":
                    word = match["name"]
                    start = match.start("name")
                    end = match.end()
                    yield "OPEN", node(intern(word, word), None, folded, start, start, end)
                    yield "RBRACE", end
                elif kind == "field_numbers":
                    word = match["name"]
                    value = numbers(text, match.start(kind), match.end())
                    yield "NUMBER_FIELD", field(intern(word, word), value, match.start("name"))
                # A word in lower case is nearly always a field's name. The `:=` saves a second look-up.
                elif kind == "name" and (word := match[kind]) >= "a" and word not in node_types:
                    yield "NAME", field(intern(word, word), None, match.start(kind))
                elif kind == "def_open" or kind == "def_folded":
                    word = match["def_type"]
                    start = match.start("def")
                    name = match["def_name"]
                    if "#" in name:
                        self._document.literal_spans.append(match.span("def_name"))
                    body: Any = [] if kind == "def_open" else folded
                    yield "OPEN", node(intern(word, word), name, body, start, match.start("def_type"))
                    if body is folded:
                        yield "RBRACE", match.end()
                elif kind == "lbracket":
                    yield "LBRACKET", tree.List([], match.start(kind))
                    if run := self._lexer.take_long_run(match.end()):
                        yield "NUMBERS", numbers(text, *run)
                        break
                elif kind == "rbracket":
                    yield "RBRACKET", match.end()
                elif kind == "numbers":
                    yield "NUMBERS", numbers(text, match.start(kind), match.end())
                elif kind == "constant":
                    yield "WORD", tree.Word(match[kind], match.start(kind), match.end())
                elif kind == "end":
                    self._document.vocabulary.update(self._words)
                    yield "END", len(text)
                    return
                else:
                    self._lexer.position = match.end()
                    if terminal := getattr(self, f"_{kind}")(match):
                        yield terminal
                    if self._lexer.position != match.end():
                        break

    def _name(self, match: Token) -> Terminal | None:
        """Handle a word that may be a node type, but has no brace after it."""
        word = match["name"]
        start = match.start("name")
        if word in classic.STATEMENTS and self._document.x3d:
            if rest := self._lexer.take(re.compile(classic.STATEMENTS[word])):
                return self._classic_statement(word, start, rest)
        elif word in X3D_STATEMENTS and word not in self._openings.declared_names and self._x3d_statement(word, start):
            return None
        if node := self._openings.without_brace(word, None, start, start):
            return self._repaired(node)
        return "NAME", tree.Field(self._words.setdefault(word, word), None, start)

    def _classic_statement(self, keyword: str, start: int, rest: Token) -> Terminal | None:
        errors = self._errors
        faults = len(errors.findings)
        statement = classic.read_statement(keyword, start, rest, self._document, errors.sink)
        errors.count += len(errors.findings) - faults  # A faulty statement is dropped, so the tree is not intact.
        return ("ROUTE", statement) if statement else None  # IMPORT and EXPORT stand where a ROUTE may.

    def _x3d_statement(self, word: str, start: int) -> bool:
        """Pass over a statement of X3D in a VRML file, and keep it as a comment for an upgrade."""
        if not self._lexer.take(X3D_STATEMENTS[word]):
            return False
        text = " ".join(self._lexer.text[start : self._lexer.position].split())
        self._document.added_comments.append(tree.Word(f"# {printable(text)}", start, start))
        message = f"{quoted(word)} cannot stand outside a node"
        hint = "it is a statement of X3D"
        self._errors.report(SYNTAX, start, start + len(word), message, hint=hint, lost=word in ("UNIT", "IMPORT"))
        return True

    def _x3d_boolean(self, match: Token) -> Terminal:
        return "WORD", tree.Word(match["x3d_boolean"].upper(), *match.span("x3d_boolean"))

    def _repaired(self, node: tree.Node) -> Terminal:
        self._document.vocabulary.add(node.type)
        return "OPEN", node

    def _lbrace(self, match: Token) -> Terminal:
        return "LBRACE", match.end()

    def _flags(self, match: Token) -> Terminal:
        return "FLAGS", tree.Flags.of(match["flags"], *match.span("flags"))

    def _ignore_flag(self, match: Token) -> Terminal:
        """The flag is the value of a field that has no other. After a value, it is a field of its own."""
        if name := match["ignored_field"]:
            flag = tree.Word(IGNORE_FLAG, *match.span("ignore_flag"))
            return "NUMBER_FIELD", tree.Field(name, flag, match.start("ignored_field"))
        return "NUMBER_FIELD", tree.Field(IGNORE_FLAG, None, match.start("ignore_flag"))

    def _connection(self, match: Token) -> Terminal:
        """The mark is a field whose value is the source. It joins the name of a field that has no other value."""
        if name := match["connected_field"]:
            return "NAME", tree.Field(f"{name} {CONNECTION_MARK}", None, match.start("connected_field"))
        return "NAME", tree.Field(CONNECTION_MARK, None, match.start("connection"))

    def _output(self, match: Token) -> Terminal:
        output = tree.Word(match["output"], *match.span("output"))
        return "NUMBER_FIELD", tree.Field(OUTPUT_MARK, output, match.start("output_mark"))

    def _unquoted(self, match: Token) -> Terminal:
        if "#" in match["unquoted"] or '"' in match["unquoted"]:
            self._document.literal_spans.append(match.span("unquoted"))
        value = tree.Word(match["unquoted"], *match.span("unquoted"))
        return "NUMBER_FIELD", tree.Field(match["text_field"], value, match.start("text_field"))

    def _wrongly_quoted(self, match: Token) -> Terminal:
        self._document.literal_spans.append(match.span("wrongly_quoted"))
        return "WORD", tree.Word(match["wrongly_quoted"], *match.span("wrongly_quoted"))

    def _word_list(self, match: Token) -> Terminal:
        items: list[tree.Item] = []
        for entry in LIST_ENTRY.finditer(self._lexer.text, *match.span("word_list")):
            if entry[1]:
                items.append(tree.String(entry[0], *entry.span()))
            elif entry[2]:
                items.append(tree.Word(entry[0], *entry.span()))
        return "WORD_LIST", tree.List(items, *match.span("word_list"))

    def _string(self, match: Token) -> Terminal:
        start, end = match.span("string")
        quote = self._errors.missing_quote
        if quote and quote.start == start:
            return "STRING", tree.String.of(quote.content(self._document.source.text), start, end)
        return "STRING", tree.String(match["string"], start, end)

    def _other(self, match: Token) -> None:
        start, end = match.span("other")
        if match["other"] == '"':
            self._lexer.take(REST_OF_STATEMENT)
            self._document.literal_spans.append((start, self._lexer.position))
            self._errors.report(UNBALANCED, start, end, "this quote has no partner", lost=True)
        elif match["other"] < " " and self._lexer.take(PADDING):
            self._errors.report(ENCODING, start, end, "the file ends in control characters", hint="delete them")
        else:
            self._errors.report(SYNTAX, start, end, f"{quoted(match['other'])} cannot stand outside a string")

    def _keyword(self, match: Token) -> Terminal | None:
        keyword = match["keyword"]
        start = match.start("keyword")
        if keyword == "ROUTE":
            return self._route(start)
        if keyword == "DEF":
            node = self._openings.faulty_def(start)
            return self._repaired(node) if node else None
        if keyword[0].islower():
            return self._declaration(keyword, start)
        named = self._lexer.take(NEXT_NAME)
        if not named:
            self._errors.report(SYNTAX, start, match.end(), f"a name is missing after {keyword}", lost=True)
            return None
        name = named[1]
        if "#" in name:
            self._document.literal_spans.append(named.span(1))
        if keyword == "IS":
            return "IS", tree.Is(name, start, self._lexer.position)
        if keyword == "USE":
            self._document.has_use = True
            return "USE", tree.Use(self._openings.used_name(name, named.start(1)), start, self._lexer.position)
        self._openings.node_types.add(name)
        self._document.has_externproto |= keyword == "EXTERNPROTO"
        if keyword == "PROTO":
            self._errors.prototypes[name] = tree.Proto(name, tree.List([]), [], start, named.start(1))
        else:
            self._errors.prototypes[name] = tree.ExternProto(name, tree.List([]), None, start, named.start(1))
        return keyword, self._errors.prototypes[name]

    def _route(self, start: int) -> Terminal | None:
        match = self._lexer.take(ROUTE)
        if not match:
            self._lexer.take(REST_OF_STATEMENT)
            hint = "write ROUTE Node.eventOut TO Node.eventIn"
            self._errors.report(SYNTAX, start, self._lexer.position, "this ROUTE is malformed", hint=hint, lost=True)
            return None
        ends = [tree.Word(match[group], *match.span(group)) for group in range(1, 5)]
        last = ends[3]
        if last.text.endswith("ROUTE") and ROUTE.match(self._lexer.text, last.end):  # Two ROUTEs are run together.
            last.text = last.text.removesuffix("ROUTE")
            self._lexer.position = last.end = last.start + len(last.text)
            self._errors.report(SYNTAX, last.end, match.end(), "a space is missing before ROUTE")
        self._document.vocabulary.update(event.text for event in ends[1::2])
        return "ROUTE", tree.Route(ends[0], ends[1], ends[2], ends[3], start)

    def _declaration(self, access: str, start: int) -> Terminal | None:
        match = self._lexer.take(DECLARED)
        if not match:
            self._errors.report(SYNTAX, start, self._lexer.position, f"a type and a name are missing after {access}")
            return None
        declaration = tree.Declaration(access, match[1], match[2], None, start, match.start(1), match.start(2))
        if access in ACCESS_BY_NAME:
            access = ACCESS_BY_NAME[access].value
            if not self._document.x3d:
                self._respell_access(declaration, access)
        self._openings.declared_names.add(declaration.name)
        self._document.has_untyped_declaration |= declaration.type is None
        if not access.startswith("event"):
            return "FIELD", declaration
        if link := self._lexer.take(IS_NAME):
            declaration.value = tree.Is(link[2], link.start(1), link.end())
        return "EVENT", declaration

    def _respell_access(self, declaration: tree.Declaration, access: str) -> None:
        """Report one of X3D's access types in a VRML file, and put VRML97's word in its place."""
        place = self._document.source.place(declaration.start, declaration.start + len(declaration.access))
        message = f"{quoted(declaration.access)} is X3D's word for {quoted(access)}"
        self._errors.sink.report(BAD_DECLARATION, place, message, fix=[Edit(place.start, place.end, access)])
        declaration.access = access
