"""A parsed program, and what can be read from it."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

from vrmltool.language.syntax.ecmascript.parsing import Construct, parse
from vrmltool.language.syntax.ecmascript.scopes import DECLARED_FUNCTIONS, Identifier, find_identifiers
from vrmltool.language.syntax.ecmascript.strings import StringLiteral, find_strings


@dataclass(frozen=True, eq=False)
class ParsedProgram:
    text: str
    root: Construct
    is_read: bool  # This is False for a program past the bounds in parsing.py, of which nothing is known.
    is_whole: bool  # Whether the whole program was understood. `#` comments and multi-line strings are understood.

    @cached_property
    def strings(self) -> list[StringLiteral]:
        """The string literals, in the order of the text."""
        return find_strings(self.text, self.root)

    @cached_property
    def identifiers(self) -> list[Identifier]:
        """Every occurrence of a variable, a parameter or a function, in the order of the text."""
        return find_identifiers(self.text, self.root)

    @cached_property
    def _globals(self) -> dict[str, list[Identifier]]:
        by_name: dict[str, list[Identifier]] = {}
        for identifier in self.identifiers:
            if identifier.is_global:
                by_name.setdefault(identifier.name, []).append(identifier)
        return by_name

    def occurrences(self, name: str) -> list[Identifier]:
        """Return the places where a name means the global variable or function, and not a local one."""
        return self._globals.get(name, [])

    @cached_property
    def _global_names(self) -> dict[Construct, str]:
        return {identifier.construct: identifier.name for identifier in self.identifiers if identifier.is_global}

    def global_name(self, construct: Construct) -> str | None:
        """Return the name if the construct is a global variable or function, and otherwise None."""
        return self._global_names.get(construct)

    @cached_property
    def kinds(self) -> frozenset[str]:
        """The kinds of construct that the program has."""
        return frozenset(construct.kind for construct in self.root.walk())

    @cached_property
    def members_of_this(self) -> frozenset[str | None]:
        """The `name` of each `this.name`, which may be a global one. None stands for any name, as in `this[key]`."""
        names: set[str | None] = set()
        has_alias = False
        for construct in self.root.walk():
            is_this = construct.kind == "this" or self.global_name(construct) == "globalThis"
            if is_this and construct.role == "object" and construct.parent:
                member = construct.parent.child("property")
                names.add(self.spelling(member) if member else None)
            elif is_this:
                has_alias = True
        if has_alias:  # After `var self = this`, any `a.name` may be a member of it.
            names.update(map(self.spelling, self.properties))
        return frozenset(names)

    @cached_property
    def properties(self) -> list[Construct]:
        """The name after the dot in each `a.b`. Its parent is the whole, which has `a` as its "object"."""
        return [construct for construct in self.root.walk() if construct.role == "property"]

    def function_declarations(self, name: str) -> list[Identifier]:
        """Return the name in each `function name(...)` that declares a global function."""
        declarations = []
        for identifier in self.occurrences(name):
            if identifier.construct.parent and identifier.construct.parent.kind in DECLARED_FUNCTIONS:
                declarations.append(identifier)
        return declarations

    def spelling(self, construct: Construct) -> str:
        return self.text[construct.start : construct.end]


@lru_cache(maxsize=16)  # Several steps ask about one program in turn, and every instance of a PROTO has the same.
def parse_program(text: str) -> ParsedProgram:
    """Parse a program, which may start with `javascript:` or the like. None of it is run."""
    root, is_whole = parse(text)
    return ParsedProgram(text, root or Construct("program", None, 0, 0, None), root is not None, is_whole)
