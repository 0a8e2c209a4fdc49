"""The edits that rename a symbol, and those that make `#fragment` links follow it."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple, TypeAlias
from urllib.parse import unquote

from vrmltool.common.diagnostics import Edit
from vrmltool.files.urls import Resolver
from vrmltool.language.links.finding import Link, links_of
from vrmltool.language.links.name_uses import Named
from vrmltool.language.scene.symbols import Namespace, Symbol
from vrmltool.language.schema import VRML1, VRML97, Resource, Trait
from vrmltool.language.syntax import tree


class Export(NamedTuple):
    """A name by which a URL can lead into a file: a Viewpoint's (6.2) or a PROTO's (4.9.3)."""

    file: Path | None  # its real path, or None for a text that has no file
    namespace: Namespace
    name: str


Renamed: TypeAlias = Mapping[Export, str]


class Fragment(NamedTuple):
    """What follows the `#` of a URL, and where that is written."""

    export: Export
    start: int
    end: int
    link: Link


def real_path(document: tree.Document) -> Path | None:
    return document.source.path and document.source.path.resolve()


def export_of(symbol: Symbol, document: tree.Document) -> Export | None:
    """None if no URL can mean the symbol. An instance of a PROTO may turn out to be a Viewpoint."""
    if symbol.namespace is Namespace.NODE:
        kind = symbol.kind
        is_standard = kind is not None and (kind.name in VRML97 or kind.name in VRML1)
        if kind and is_standard and Trait.VIEWPOINT not in kind.traits and not kind.name.endswith("Camera"):
            return None
    elif symbol.namespace is Namespace.FIELD or symbol.scope.proto:
        return None
    return Export(real_path(document), symbol.namespace, symbol.name)


def named_by(symbol: Symbol, document: tree.Document) -> Named:
    if symbol.namespace is Namespace.TYPE:
        return Named.PROTOTYPE
    return Named.VIEWPOINT if export_of(symbol, document) else Named.OTHER_NODE


def renaming_edits(symbol: Symbol, new_name: str) -> list[Edit]:
    return [Edit(occurrence.start, occurrence.end, new_name) for occurrence in symbol.occurrences]


def fragments_in(document: tree.Document, resolver: Resolver) -> Iterator[Fragment]:
    """The fragments of the URLs that lead to a file or into this document. Runs under `deep_recursion`.

    A string that only may be a URL, as in a Script, gives one fragment for each namespace.
    """
    source = document.source
    if source.text.find("#", document.header.end) < 0:
        return
    for link in links_of(document):
        address, _, name = link.url.strip().partition("#")
        if not name:
            continue
        path = resolver.resolve(link.url, source.path).path if address else None
        if address and not path:
            continue
        span = _span_of_fragment(link)
        if not span:
            continue
        file = path.resolve() if path else real_path(document)
        if link.resource is not Resource.PROTOTYPE:
            yield Fragment(Export(file, Namespace.NODE, unquote(name)), *span, link)
        if link.resource in (Resource.PROTOTYPE, None):
            yield Fragment(Export(file, Namespace.TYPE, unquote(name)), *span, link)


def _span_of_fragment(link: Link) -> tuple[int, int] | None:
    """None if the text does not have the URL as it was read, as after the repair of a quote."""
    written = link.as_written()
    if "#" not in written.text:
        return None
    return written.part(written.text.index("#") + 1, len(written.text)).span


def relinking_edits(fragments: list[Fragment], renamed: Renamed) -> list[Edit]:
    """The edits that give the fragments their new names."""
    edits = set()
    for fragment in fragments:
        if fragment.export in renamed:
            edits.add(Edit(fragment.start, fragment.end, renamed[fragment.export]))
    return sorted(edits)
