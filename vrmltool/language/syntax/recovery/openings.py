"""Repairs to the opening of a node: a missing `{`, and a DEF without a name, without a type, or with spaces."""

import re

from vrmltool.common.diagnostics import quoted
from vrmltool.common.diagnostics.catalogue.syntax import SYNTAX, UNBALANCED
from vrmltool.language.syntax import tree
from vrmltool.language.syntax.lexer import NEXT_NAME, Lexer
from vrmltool.language.syntax.patterns import GAP, NAME
from vrmltool.language.syntax.recovery.errors import SyntaxErrors

SPACED_DEF = re.compile(rf"[ \t]++([^\r\n{{}}\[\]\#]{{1,200}}?)[ \t]++({NAME}){GAP}\{{")
TYPE_AFTER_NAME = re.compile(rf"{GAP}({NAME})")
OPENING_BRACE = re.compile(rf"{GAP}\{{")
REST_OF_STATEMENT = re.compile(r"[^\r\n{}\[\]\#]*+")


class OpeningRepairs:
    def __init__(self, lexer: Lexer, errors: SyntaxErrors) -> None:
        self.node_types = set(errors.document.dialect.node_types)  # The caller adds the name of each PROTO.
        self.declared_names: set[str] = set()  # The caller adds each field and event that is declared.
        self._lexer = lexer
        self._errors = errors
        self._spaced_names: set[str] = set()

    def without_brace(self, word: str, name: str | None, start: int, type_start: int) -> tree.Node | None:
        """The node that `word` opens, if it looks like a type and the file has too few opening braces."""
        looks_like_a_type = word in self.node_types or (word[0].isupper() and not word.isupper())
        if not looks_like_a_type or word in self.declared_names or self._errors.unclosed_braces >= 0:
            return None
        self._errors.unclosed_braces += 1
        offset = self._errors.offset_for_opener(type_start + len(word))
        self._errors.report(UNBALANCED, offset, offset, f"'{{' is missing after {quoted(word)}")
        return tree.Node(word, name, [], start, type_start)

    def used_name(self, name: str, start: int) -> str:
        """The name that a USE means, which is longer than `name` if a DEF had spaces in its name."""
        if not self._spaced_names:
            return name
        if rest := REST_OF_STATEMENT.match(self._lexer.text, start, start + 200):
            whole = rest.group().rstrip(" \t,")
            if whole in self._spaced_names:
                self._lexer.position = start + len(whole)
                return whole
        return name

    def faulty_def(self, start: int) -> tree.Node | None:
        """The node that is meant by a DEF which is not followed by a name, a type and a brace."""
        after_def = self._lexer.position

        # 1. One word and a brace follow DEF. The word is a node type, or else a name.
        name = self._lexer.take(NEXT_NAME)
        if name and self._lexer.take(OPENING_BRACE):
            known = name[1] in self.node_types
            missing = "a name" if known else "a name or a node type"
            self._errors.report(SYNTAX, start, name.end(), f"{missing} is missing after DEF", lost=not known)
            if known:
                return tree.Node(name[1], None, [], start, name.start(1))
            return tree.Node("", name[1], [], start, name.start(1))

        # 2. A name and a type follow DEF, and the brace is missing.
        type_match = self._lexer.take(TYPE_AFTER_NAME) if name else None
        if name and type_match:
            node = self.without_brace(type_match[1], name[1], start, type_match.start(1))
            if node:
                return node

        # 3. The name has spaces in it.
        self._lexer.position = after_def
        if spaced := self._lexer.take(SPACED_DEF):
            self._spaced_names.add(spaced[1])
            return tree.Node(spaced[2], spaced[1], [], start, spaced.start(2))

        # 4. No node follows DEF.
        self._lexer.position = name.end() if name else after_def
        self._errors.report(SYNTAX, start, self._lexer.position, "DEF must be followed by a name and a node")
        return None
