"""Small edits to the ECMAScript that stands in a Script's url."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping

from vrmltool.common.diagnostics import Edit
from vrmltool.common.source import edited
from vrmltool.language.syntax import tree
from vrmltool.language.syntax.ecmascript import INLINE_SCHEME, Identifier, ParsedProgram, parse_program

EVENT_FORMS = ("{}", "set_{}", "{}_changed")


class ScriptCode:
    """The inline programs of a Script node. A Script with no url gets a program when a statement is added.

    Edits are collected, and made together by `write`, so that a program is parsed once however many there are.
    """

    def __init__(self, script: tree.Node) -> None:
        self._script = script
        self._url = next((item for item in script.items if isinstance(item, tree.Field) and item.name == "url"), None)
        urls = tree.entries(self._url.value) if self._url else []
        self._strings = [url for url in urls if isinstance(url, tree.String) and INLINE_SCHEME.match(url.value)]
        self.is_inline = not urls or urls[0] in self._strings
        self._start_afresh()

    def _start_afresh(self) -> None:
        self._edits: dict[ParsedProgram, list[Edit]] = defaultdict(list)
        self._first_statements: list[str] = []
        self._last_statements: list[str] = []
        self._programs: list[ParsedProgram] | None = None

    @property
    def programs(self) -> list[ParsedProgram]:
        """The programs as they were last written."""
        if self._programs is None:
            self._programs = [parse_program(string.value) for string in self._strings]
        return self._programs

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
            if not program.members_of_this.isdisjoint((name, None)):
                return True
        return False

    def rename(self, old: str, new: str) -> None:
        """Rename a global variable or function. Parameters, local variables and properties keep their names."""
        self.edit(lambda program: [_renaming(identifier, new) for identifier in program.occurrences(old)])

    def rename_declaration(self, old: str, new: str) -> None:
        """Rename a function that has the name of a field, where every other occurrence means the field."""
        self.edit(lambda program: [_renaming(identifier, new) for identifier in program.function_declarations(old)])

    def rename_members(self, holder: str, new_names: Mapping[str, str], *, of_elements: bool) -> None:
        """Rename fields and their events in `holder.field`, or with `of_elements` in `holder[index].field`."""
        spellings = {form.format(old): form.format(new) for old, new in new_names.items() for form in EVENT_FORMS}

        def renamings(program: ParsedProgram) -> Iterator[Edit]:
            for identifier in program.occurrences(holder):
                node = identifier.construct
                if of_elements:
                    if node.role != "object" or node.parent is None or node.parent.kind != "subscript_expression":
                        continue
                    node = node.parent
                member = node.parent.child("property") if node.parent else None
                if member is not None and program.spelling(member) in spellings:
                    yield Edit(member.start, member.end, spellings[program.spelling(member)])

        self.edit(renamings)

    def prepend(self, statement: str) -> None:
        self._first_statements.append(statement)

    def append(self, statement: str) -> None:
        self._last_statements.append(statement)

    def edit(self, edits_for: Callable[[ParsedProgram], Iterable[Edit]]) -> None:
        """Plan for each program the edits that `edits_for` gives. No two edits may overlap."""
        for program in set(self.programs):
            self._edits[program] += edits_for(program)

    def write(self) -> None:
        """Put the edited programs into the tree."""
        if not self._strings and (self._first_statements or self._last_statements):
            self._strings = [tree.String.of("javascript:")]
            self._programs = None
            self._script.items = [item for item in self._script.items if item is not self._url]
            self._script.items.append(tree.Field("url", self._strings[0]))
        for string, program in zip(self._strings, self.programs, strict=True):
            text = self._edited(program)
            if text != program.text:
                string.spelling = tree.String.of(text).spelling
        self._start_afresh()

    def _edited(self, program: ParsedProgram) -> str:
        scheme = INLINE_SCHEME.match(program.text)
        assert scheme
        # A blank within the scheme needs no edit.
        edits = sorted(edit for edit in self._edits[program] if edit.start >= scheme.end())
        text = " ".join([scheme[0], *self._first_statements]) + edited(program.text, edits, scheme.end())
        if self._last_statements:
            text = "\n".join([text.rstrip(), *self._last_statements, ""])
        return text


def _renaming(identifier: Identifier, new: str) -> Edit:
    if identifier.construct.kind.startswith("shorthand"):  # In `{ a }` the name is also that of a property.
        new = f"{identifier.name}: {new}"
    return Edit(identifier.start, identifier.end, new)
