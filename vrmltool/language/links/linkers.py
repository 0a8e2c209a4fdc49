"""Reading the three kinds of file that can link to a world: worlds, scripts and HTML pages."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path

from vrmltool.common.diagnostics import Sink, WorldError
from vrmltool.common.limits import deep_recursion
from vrmltool.common.source import Source
from vrmltool.files.folders import VRML_SUFFIXES, X3D_AND_INVENTOR_SUFFIXES, is_world_name
from vrmltool.files.headers import starts_like_a_world
from vrmltool.files.options import ReadOptions
from vrmltool.files.reading import read_input
from vrmltool.files.urls import LONGEST_PATH
from vrmltool.language.links.finding import links_and_programs_of, value_in
from vrmltool.language.links.name_uses import LOOKUPS, NameUse, name_uses_in, uses_in_field
from vrmltool.language.links.pages import PAGE_SUFFIXES, parts_of_page
from vrmltool.language.links.scripts import SCRIPT_SUFFIXES, urls_in_script
from vrmltool.language.schema import Resource
from vrmltool.language.syntax.header import is_x3d_in_xml
from vrmltool.language.syntax.passages import Passage
from vrmltool.language.syntax.reading import parse_file

# A world with no Script, no EXTERNPROTO and no `#` in a string uses no other file's names, and is not parsed.
MAY_USE_NAMES = re.compile(r'Script|script\s*:|EXTERNPROTO|#[^"#\r\n]*+"')
VRML_SUFFIX = "|".join(map(re.escape, VRML_SUFFIXES))
# The end of a URL has to follow, since a program may well have a property named `iv` or `x3d`.
X3D_OR_INVENTOR_SUFFIX = rf"""(?:{"|".join(map(re.escape, X3D_AND_INVENTOR_SUFFIXES))})["'`#?&\\]"""
# A site's general libraries have none of this, though they join `#` to many things.
ABOUT_WORLDS = re.compile(
    rf"(?i:{VRML_SUFFIX}|{X3D_OR_INVENTOR_SUFFIX})|loadURL|createVrml|\.\s*(?:{'|'.join(LOOKUPS)})\b"
)
# Such files have their URLs in attributes, as an HTML page does.
OTHER_MARKUP_SUFFIXES = (".svg", ".shtm", ".php", ".phtml", ".asp", ".aspx", ".jsp", ".cfm")


class Kind(StrEnum):
    """The kinds of file that can name others."""

    WORLD = "world"
    SCRIPT = "script"
    PAGE = "page"


def kind_of(path: Path) -> Kind | None:
    """What a file is, to judge by its name or else by its header."""
    suffix = path.suffix.lower()
    if suffix in SCRIPT_SUFFIXES:
        return Kind.SCRIPT
    if suffix in PAGE_SUFFIXES or suffix in OTHER_MARKUP_SUFFIXES:
        return Kind.PAGE
    return Kind.WORLD if is_world_name(path.name) or starts_like_a_world(path) else None


@dataclass(eq=False)
class Linker:
    """A file that may link to worlds. Its passages are those of `source.text`."""

    path: Path  # Its real path.
    kind: Kind
    source: Source
    urls: list[Passage] = field(default_factory=list)
    used_urls: list[str] = field(default_factory=list)  # The URLs that may name its scripts and libraries.
    script_urls: list[Passage] = field(default_factory=list)  # The URLs that a script may add to.
    name_uses: list[NameUse] = field(default_factory=list)
    base: str = ""  # What a page says that its URLs are relative to.

    def add_program(self, program: Passage) -> None:
        urls = urls_in_script(program)
        self.urls += urls
        self.script_urls += urls
        self.name_uses += name_uses_in(program)


def read_linkers(files: Iterable[Path], options: ReadOptions) -> list[Linker]:
    """The files that may link to worlds. A file that cannot be read links to nothing."""
    linkers: dict[Path, Linker] = {}
    for path in files:
        kind = kind_of(path)
        if kind is None or path.resolve() in linkers:
            continue
        if linker := read_linker(path, kind, options):
            linkers[linker.path] = linker
    return list(linkers.values())


def read_linker(path: Path, kind: Kind, options: ReadOptions) -> Linker | None:
    try:
        source = read_input(path, options)
        if kind is Kind.WORLD and is_x3d_in_xml(source):
            kind = Kind.PAGE  # Its URLs stand in attributes, with the escapes of markup.
        if kind is Kind.WORLD:
            return world_linker(source, options)
        if not source.lossless:  # In Latin-1 any bytes are text, and so can be written back as they were.
            source = read_input(path, replace(options, encoding="latin-1"))
    except WorldError:
        return None
    linker = Linker(path.resolve(), kind, source)
    if kind is Kind.SCRIPT:
        return linker  # Whether a script is worth parsing depends on which files run it.
    parts = parts_of_page(source.text)
    linker.base = parts.base
    linker.urls = parts.urls
    linker.used_urls = [url.text for url in parts.urls]
    if ABOUT_WORLDS.search(source.text):
        for program in parts.programs:
            linker.add_program(program)
    return linker


def world_linker(source: Source, options: ReadOptions) -> Linker | None:
    """None if the world can use no name of a node or a PROTO in a string. Raises WorldError."""
    if not MAY_USE_NAMES.search(source.text):
        return None
    with deep_recursion(options.limits):
        links, programs = links_and_programs_of(parse_file(source, Sink(), options.limits))
    linker = Linker(real_path_of(source), Kind.WORLD, source)
    for link in links:
        if link.in_script or len(link.url) > LONGEST_PATH:
            continue
        url = link.as_written()
        linker.urls.append(url)
        if link.resource in (Resource.SCRIPT, Resource.PROTOTYPE):
            linker.used_urls.append(url.text)
        elif link.resource is None:
            linker.script_urls.append(url)
            linker.name_uses += uses_in_field(url)
    for program in programs:
        linker.add_program(value_in(source, program))
    return linker


def real_path_of(source: Source) -> Path:
    """Standard input counts as a file in the current folder."""
    return source.path.resolve() if source.path else Path.cwd() / "-"
