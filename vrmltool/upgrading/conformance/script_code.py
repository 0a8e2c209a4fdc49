"""Small edits to the ECMAScript that stands in a Script's url."""

from collections.abc import Callable, Iterable

from vrmltool.diagnostics import Edit
from vrmltool.syntax import tree
from vrmltool.syntax.ecmascript import Identifier, ParsedProgram, parse_program
from vrmltool.syntax.ecmascript.parsing import SCHEME


class ScriptCode:
    """The inline programs of a Script node. One that has no url at all gets an empty program when it is edited."""

    def __init__(self, script: tree.Node) -> None:
        self._script = script
        self._url = next((item for item in script.items if isinstance(item, tree.Field) and item.name == "url"), None)
        urls = tree.entries(self._url.value) if self._url else []
        self._strings = [url for url in urls if isinstance(url, tree.String) and SCHEME.match(url.value)]
        self.is_inline = not urls or urls[0] in self._strings

    @property
    def programs(self) -> list[ParsedProgram]:
        """The programs as they are now, after any edits."""
        return [parse_program(string.value) for string in self._strings]

    def why_not_editable(self) -> str | None:
        """Return what keeps us from knowing all that the code does with its global names, if anything does."""
        if not self.is_inline:
            return "the Script's code is not ECMAScript that stands in its url"
        for program in self.programs:
            if not program.is_whole:
                return "the Script's code has a syntax error"
            if program.occurrences("eval") or program.occurrences("Function"):
                return "the Script runs code that it makes from strings"
        return None

    def uses(self, name: str) -> bool:
        """Whether the code has a global variable or function of this name."""
        return any(program.occurrences(name) for program in self.programs)

    def declares_function(self, name: str) -> bool:
        return any(program.function_declarations(name) for program in self.programs)

    def may_use_indirectly(self, name: str) -> bool:
        """Whether a global name may be meant where scopes cannot tell: in `this.name`, `this[key]` or a `with`."""
        for program in self.programs:
            if any(identifier.is_within_with for identifier in program.occurrences(name)):
                return True
            for construct in program.root.walk():
                if construct.role != "object" or construct.parent is None:
                    continue
                if construct.kind == "this" or program.spelling(construct) == "globalThis":
                    member = construct.parent.child("property")
                    if member is None or program.spelling(member) == name:
                        return True
        return False

    def rename(self, old: str, new: str) -> None:
        """Rename a global variable or function. Parameters, local variables and properties keep their names."""
        self.edit(lambda program: [_renaming(identifier, new) for identifier in program.occurrences(old)])

    def rename_declaration(self, old: str, new: str) -> None:
        """Rename a function that has the name of a field, where every other occurrence means the field."""
        self.edit(lambda program: [_renaming(identifier, new) for identifier in program.function_declarations(old)])

    def prepend(self, statement: str) -> None:
        self._ensure_program()
        self.edit(lambda program: [Edit(_after_scheme(program), _after_scheme(program), f" {statement}")])

    def append(self, statement: str) -> None:
        self._ensure_program()
        self.edit(lambda program: [Edit(len(program.text.rstrip()), len(program.text), f"\n{statement}\n")])

    def edit(self, edits_for: Callable[[ParsedProgram], Iterable[Edit]]) -> None:
        """Make in each program the edits that `edits_for` gives, which must not overlap."""
        for string in self._strings:
            program = parse_program(string.value)
            pieces, position = [], 0
            for start, end, replacement in sorted(edits_for(program)):
                pieces += [program.text[position:start], replacement]
                position = end
            if pieces:
                string.spelling = tree.String.of("".join(pieces) + program.text[position:]).spelling

    def _ensure_program(self) -> None:
        if not self._strings:
            self._strings = [tree.String.of("javascript:")]
            self._script.items = [item for item in self._script.items if item is not self._url]
            self._script.items.append(tree.Field("url", self._strings[0]))


def _renaming(identifier: Identifier, new: str) -> Edit:
    if identifier.construct.kind.startswith("shorthand"):  # In `{ a }` the name is also that of a property.
        new = f"{identifier.name}: {new}"
    return Edit(identifier.start, identifier.end, new)


def _after_scheme(program: ParsedProgram) -> int:
    scheme = SCHEME.match(program.text)
    assert scheme
    return scheme.end()
