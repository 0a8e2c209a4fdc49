"""Finding the URLs in a syntax tree, and writing changed ones back."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TypeAlias
from urllib.parse import quote

from vrmltool.common.diagnostics import Place
from vrmltool.common.source import Source
from vrmltool.language.links.scripts import urls_in_script
from vrmltool.language.schema import Resource
from vrmltool.language.syntax import tree
from vrmltool.language.syntax.passages import Passage
from vrmltool.language.syntax.script_schemes import ANY_SCRIPT_SCHEME

STRING_ESCAPE = re.compile(r'\\(["\\])|\r\n?')  # These are what `tree.String.value` resolves.
# These would end or break a script's string, however deeply it is nested.
UNSAFE_IN_SCRIPT = re.compile(r"""["'`\r\n]""")

# What the fields of a node type name. None stands for a string that may or may not be a URL.
UrlFields: TypeAlias = Mapping[str, Resource | None]


@dataclass(eq=False)
class Link:
    """A URL where it is written. Assign to `url`, and `write_back` puts it into the tree."""

    url: str
    resource: Resource | None  # None if it only may be a URL, as a string in a Script may
    file: Source  # The URL is relative to this file.
    string: tree.String | tree.Word
    choices: tree.Value  # The list that it stands in, of which a browser takes the first URL that works.
    in_script: Passage | None = None  # The URL as it was found, if the string is a program and has it in a literal.

    @property
    def span(self) -> tuple[int, int] | None:
        """The URL's offsets in the string's value, if that is a program."""
        return self.in_script.span if self.in_script else None

    @property
    def place(self) -> Place[Source]:
        return self.file.place(max(self.string.start, 0), max(self.string.end, 0))

    def as_written(self) -> Passage:
        """The URL as a passage of its file's text. It is empty if the text does not have the string as it is now."""
        value = value_in(self.file, self.string)
        if isinstance(self.string, tree.String) and value.text != self.string.value:
            return value.part(0, 0)
        return self.in_script.within(value) if self.in_script else value.stripped()


def value_in(file: Source, string: tree.String | tree.Word) -> Passage:
    """A string's value as a passage of its file's text."""
    if isinstance(string, tree.Word):
        return Passage.whole(file.text).part(string.start, string.end)
    start = min(string.start + 1, len(file.text))
    spelling = Passage.whole(file.text).part(start, max(start, string.end - 1))
    return spelling.unescaped(STRING_ESCAPE, lambda found: found[1] or "\n")


def links_of(document: tree.Document) -> list[Link]:
    """Every URL, including those that reach a url field through a PROTO's interface. Call it under `deep_recursion`."""
    return links_and_programs_of(document)[0]


def links_and_programs_of(document: tree.Document) -> tuple[list[Link], list[tree.String]]:
    """The same as `links_of`, and the strings that are the programs of Scripts."""
    links, programs = links_and_inline_urls_of(document)
    return links, [program.string for program in programs if isinstance(program.string, tree.String)]


def links_and_inline_urls_of(document: tree.Document) -> tuple[list[Link], list[Link]]:
    """The same as `links_of`, and the URLs that hold a program, be they a Script's or an Anchor's."""
    finder = _Finder(document)
    finder.visit(document.items, document.source, {})
    return finder.links, finder.programs


def write_back(links: Iterable[Link]) -> None:
    """Put changed URLs into their tree, once. The tree has to be VRML97, in which every string is quoted."""
    by_string: dict[tree.String, list[Link]] = defaultdict(list)
    for link in links:
        if isinstance(link.string, tree.String):
            by_string[link.string].append(link)
    for string, inside in by_string.items():
        value = string.value
        pieces = []
        position = 0
        for link in inside:
            if link.in_script is None:
                pieces.append(link.url)
                position = len(value)
            elif link.url != link.in_script.text:
                start, end = link.in_script.span
                pieces += [value[position:start], _safe_in_script(link.url)]
                position = end
        changed = "".join([*pieces, value[position:]])
        if changed != value:
            string.spelling = tree.String.of(changed).spelling


def _safe_in_script(url: str) -> str:
    return UNSAFE_IN_SCRIPT.sub(lambda found: quote(found[0]), url.replace("\\", "/"))


class _Finder:
    def __init__(self, document: tree.Document) -> None:
        self.links: list[Link] = []
        self.programs: list[Link] = []
        self._files = document.files
        self._types: dict[str, UrlFields | None] = {}  # An EXTERNPROTO has None, as its body is not known.
        for name, kind in document.dialect.node_types.items():
            self._types[name] = {field: spec.resource for field, spec in kind.fields.items() if spec.resource}

    def visit(self, items: list[tree.Item], file: Source, passed: dict[str, Resource | None]) -> None:
        """Collect the URLs in the items. `passed` gets the fields of the enclosing PROTO that IS joins to a URL."""
        for item in items:
            if isinstance(item, tree.Node) and isinstance(item.body, list):
                self._fields(item.items, self._types.get(item.type), self._files.get(item, file), passed)
            elif isinstance(item, tree.Proto):
                own: dict[str, Resource | None] = {}
                self.visit(item.items, self._files.get(item, file), own)
                self._fields(item.interface.items, own, self._files.get(item, file), {}, declared=True)
                self._types[item.name] = own
            elif isinstance(item, tree.ExternProto) and item.value:
                self._types[item.name] = None
                self._value(item.value, Resource.PROTOTYPE, self._files.get(item, file))

    def _fields(
        self,
        items: list[tree.Item],
        known: UrlFields | None,
        file: Source,
        passed: dict[str, Resource | None],
        *,
        declared: bool = False,
    ) -> None:
        """Collect the URLs in fields. `known` is None for an unknown type, in which any string may be a URL.

        So may any string in a Script's own declarations. `declared` says that the items are a PROTO's interface
        instead.
        """
        for item in items:
            if not isinstance(item, tree.LABELLED):
                self.visit([item], file, passed)
            elif item.value and not isinstance(item.value, tree.Numbers):
                value = item.value
                is_open = known is None or (isinstance(item, tree.Declaration) and not declared)
                if is_open or (known and item.name in known):
                    resource = known.get(item.name) if known else None
                    if isinstance(value, tree.Is):
                        passed[value.name] = passed.get(value.name) or resource
                    self._value(value, resource, file)
                self.visit(tree.entries(value), file, passed)

    def _value(self, value: tree.Value, resource: Resource | None, file: Source) -> None:
        for entry in tree.entries(value):
            if isinstance(entry, tree.Word) and resource:
                self.links.append(Link(entry.text, resource, file, entry, value))
            elif isinstance(entry, tree.String):
                text = entry.value
                if ANY_SCRIPT_SCHEME.match(text):
                    self.programs.append(Link(text, resource, file, entry, value))
                    for url in urls_in_script(Passage.whole(text)):
                        self.links.append(Link(url.text, None, file, entry, value, url))
                elif text.strip():
                    self.links.append(Link(text, resource, file, entry, value))
