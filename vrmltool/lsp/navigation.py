"""Going to a definition, and finding the references to one, in this file and in the files that link to it."""

from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from lsprotocol import types

from vrmltool.files.folders import is_world_name, worlds_under
from vrmltool.files.roots import default_root, holds_home
from vrmltool.language.links.finding import Link, links_of
from vrmltool.language.scene.symbols import Namespace, Symbol
from vrmltool.language.schema import Resource
from vrmltool.language.syntax import tree
from vrmltool.language.syntax.positions import Span
from vrmltool.lsp.analysis import analysed
from vrmltool.lsp.buffers import Buffer
from vrmltool.lsp.workspace import Workspace
from vrmltool.model.loading.libraries import Library
from vrmltool.tools.lint.renaming import Export, Fragment, export_of, fragments_in

Reference = tuple[Buffer, Span]


def definition(workspace: Workspace, buffer: Buffer, params: types.DefinitionParams) -> types.Location | None:
    """From a use to its DEF, PROTO or declaration; from an EXTERNPROTO to its PROTO; from a URL to its file."""
    analysis = analysed(workspace, buffer)
    offset = buffer.offset(params.position)
    if found := analysis.symbols.at(offset):
        symbol, _ = found
        holder, symbol = defined_in_library(workspace, buffer, symbol) or (buffer, symbol)
        return _location_of(holder, symbol)
    for link in links_of(analysis.document):
        if link.span or not link.string.start <= offset <= link.string.end:
            continue
        if destination := _destination(workspace, buffer, link):
            return destination
    return None


def _location_of(holder: Buffer, symbol: Symbol) -> types.Location:
    return types.Location(holder.uri, holder.range(symbol.definition.start, symbol.definition.end))


def references(workspace: Workspace, buffer: Buffer, params: types.ReferenceParams) -> list[types.Location]:
    found = analysed(workspace, buffer).symbols.at(buffer.offset(params.position))
    if found is None:
        return []
    symbol, _ = found
    places = references_to(workspace, buffer, symbol)
    if not params.context.include_declaration:
        places = places[1:]
    return [types.Location(holder.uri, holder.range(*span)) for holder, span in places]


def highlights(
    workspace: Workspace, buffer: Buffer, params: types.DocumentHighlightParams
) -> list[types.DocumentHighlight]:
    found = analysed(workspace, buffer).symbols.at(buffer.offset(params.position))
    if found is None:
        return []
    symbol, _ = found
    return [
        types.DocumentHighlight(buffer.range(occurrence.start, occurrence.end)) for occurrence in symbol.occurrences
    ]


def references_to(workspace: Workspace, buffer: Buffer, symbol: Symbol) -> list[Reference]:
    """Every place that has to change with the symbol's name. The definition comes first."""
    symbols = analysed(workspace, buffer).symbols
    found = [(buffer, (occurrence.start, occurrence.end)) for occurrence in symbol.occurrences]
    if symbol.namespace is Namespace.FIELD:
        return found + list(_external_fields(workspace, buffer, symbol))
    export = export_of(symbol, symbols.document)
    namesakes = (other for other in symbols.all if other.name == symbol.name and other is not symbol)
    # A link to a name that the file exports twice still leads somewhere after one of the two is renamed.
    if export and all(export_of(other, symbols.document) != export for other in namesakes):
        links = links_to(workspace, buffer, {export})
        found += [(holder, (fragment.start, fragment.end)) for holder, fragment in links]
    return found


def links_to(workspace: Workspace, buffer: Buffer, exports: set[Export]) -> Iterator[tuple[Buffer, Fragment]]:
    """The fragments that name any of these exports of the buffer."""
    for holder in _worlds_with(workspace, buffer, "#"):
        if any(export.name in holder.text for export in exports) or "%" in holder.text:
            fragments = fragments_in(analysed(workspace, holder).document, workspace.files_of(holder).resolver)
            for fragment in fragments:
                if fragment.export in exports:
                    yield holder, fragment


def defined_in_library(workspace: Workspace, buffer: Buffer, symbol: Symbol) -> tuple[Buffer, Symbol] | None:
    """For an EXTERNPROTO or one of its fields: the counterpart in the file that it names."""
    external = symbol.owner or symbol.definition.item
    if not isinstance(external, tree.ExternProto):
        return None
    found = _proto_named_by(workspace, buffer, external)
    if found is None or symbol.owner is None:
        return found
    library, proto = found
    spec = proto.kind.fields.get(symbol.name) if proto.kind else None
    field = analysed(workspace, library).symbols.of_field(spec)
    return (library, field) if field else None


def _proto_named_by(workspace: Workspace, buffer: Buffer, external: tree.ExternProto) -> tuple[Buffer, Symbol] | None:
    """The library and the PROTO that the first usable URL of an EXTERNPROTO leads to."""
    if not external.value:
        return None
    for url in tree.walk([external.value]):
        if not isinstance(url, tree.String):
            continue
        target = workspace.files_of(buffer).resolver.resolve(url.value, buffer.path)
        library = workspace.read(target.path) if target.path else None
        if library is None:
            continue
        if proto := _exported_type(workspace, library, target.fragment):
            return library, proto
    return None


def _exported_type(workspace: Workspace, library: Buffer, fragment: str) -> Symbol | None:
    analysis = analysed(workspace, library)
    wanted = Library(analysis.document).find(fragment)
    return next((symbol for symbol in analysis.symbols.all if symbol.definition.item is wanted), None)


def _destination(workspace: Workspace, buffer: Buffer, link: Link) -> types.Location | None:
    """Where a URL leads: to the PROTO or the node that it names, or else to the top of its file."""
    address, _, fragment = link.url.strip().partition("#")
    if not address:
        return _named_by_fragment(workspace, buffer, link, fragment)
    path = workspace.files_of(buffer).resolver.resolve(link.url, buffer.path).path
    if path is None:
        return None
    top = types.Range(types.Position(0, 0), types.Position(0, 0))
    names_a_symbol = link.resource is Resource.PROTOTYPE or (fragment and is_world_name(path.name))
    if not names_a_symbol:
        return types.Location(workspace.uri_of(path), top)
    holder = workspace.read(path)
    if holder is None:
        return None
    return _named_by_fragment(workspace, holder, link, fragment) or types.Location(holder.uri, top)


def _named_by_fragment(workspace: Workspace, holder: Buffer, link: Link, fragment: str) -> types.Location | None:
    if link.resource is Resource.PROTOTYPE:
        symbol = _exported_type(workspace, holder, fragment)
    else:
        symbol = analysed(workspace, holder).symbols.file_scope.nodes.get(unquote(fragment))
    return _location_of(holder, symbol) if symbol else None


def _external_fields(workspace: Workspace, buffer: Buffer, field: Symbol) -> Iterator[Reference]:
    """The same field wherever an EXTERNPROTO declares it."""
    if not isinstance(field.owner, tree.Proto) or field.scope.proto or not buffer.path:
        return
    for holder in _worlds_with(workspace, buffer, "EXTERNPROTO"):
        if field.name not in holder.text:
            continue
        for symbol in analysed(workspace, holder).symbols.all:
            is_candidate = symbol.name == field.name and symbol.namespace is Namespace.FIELD
            if is_candidate and defined_in_library(workspace, holder, symbol) == (buffer, field):
                for occurrence in symbol.occurrences:
                    yield holder, (occurrence.start, occurrence.end)


def _worlds_with(workspace: Workspace, buffer: Buffer, text: str) -> Iterator[Buffer]:
    """The buffer, and the worlds under its root that hold the text after their header."""
    yield buffer
    if buffer.path is None:
        return
    folder = workspace.options.root or workspace.options_for(buffer).folder or default_root(buffer.path)
    paths: dict[Path, Path] = {path.resolve(): path.absolute() for path in _worlds_in(folder)}
    paths |= {real: real for real in workspace.by_path}
    del paths[buffer.path.resolve()]
    for path in paths.values():
        other = workspace.read(path)
        if other and other.text.find(text, 1) >= 0:
            yield other


def _worlds_in(folder: Path) -> list[Path]:
    """The worlds under a folder. The home folder and the top of the disk are not searched below their own files."""
    if not holds_home(folder):
        return worlds_under(folder)
    named_as_worlds = [path for path in folder.iterdir() if is_world_name(path.name)]
    return [path for path in named_as_worlds if path.is_file() and not path.is_symlink()]
