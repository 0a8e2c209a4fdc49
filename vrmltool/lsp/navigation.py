"""Going to a definition, and finding the references to one, in this file and in those that link to it."""

from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from lsprotocol import types

from vrmltool.files.folders import is_world_name, worlds_under
from vrmltool.files.urls import default_root, holds_home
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
    analysis, offset = analysed(workspace, buffer), buffer.offset(params.position)
    if found := analysis.symbols.at(offset):
        holder, symbol = defined_in_library(workspace, buffer, found[0]) or (buffer, found[0])
        return types.Location(holder.uri, holder.range(*symbol.definition[:2]))
    links = (each for each in links_of(analysis.document) if each.string.start <= offset <= each.string.end)
    return next(filter(None, (_destination(workspace, buffer, each) for each in links if not each.span)), None)


def references(workspace: Workspace, buffer: Buffer, params: types.ReferenceParams) -> list[types.Location]:
    if not (found := analysed(workspace, buffer).symbols.at(buffer.offset(params.position))):
        return []
    places = references_to(workspace, buffer, found[0])[0 if params.context.include_declaration else 1 :]
    return [types.Location(holder.uri, holder.range(*span)) for holder, span in places]


def highlights(
    workspace: Workspace, buffer: Buffer, params: types.DocumentHighlightParams
) -> list[types.DocumentHighlight]:
    found = analysed(workspace, buffer).symbols.at(buffer.offset(params.position))
    return [types.DocumentHighlight(buffer.range(*each[:2])) for each in (found[0].occurrences if found else ())]


def references_to(workspace: Workspace, buffer: Buffer, symbol: Symbol) -> list[Reference]:
    """Every place that has to change with the symbol's name. The definition comes first."""
    symbols = analysed(workspace, buffer).symbols
    found = [(buffer, (each.start, each.end)) for each in symbol.occurrences]
    if symbol.namespace is Namespace.FIELD:
        return found + list(_external_fields(workspace, buffer, symbol))
    export = export_of(symbol, symbols.document)
    namesakes = (each for each in symbols.all if each.name == symbol.name and each is not symbol)
    if export and all(export_of(each, symbols.document) != export for each in namesakes):
        links = links_to(workspace, buffer, {export})
        found += [(holder, (fragment.start, fragment.end)) for holder, fragment in links]
    return found


def links_to(workspace: Workspace, buffer: Buffer, exports: set[Export]) -> Iterator[tuple[Buffer, Fragment]]:
    """The fragments that name any of these exports of the buffer."""
    for holder in _worlds_with(workspace, buffer, "#"):
        if any(each.name in holder.text for each in exports) or "%" in holder.text:
            fragments = fragments_in(analysed(workspace, holder).document, workspace.files_of(holder).resolver)
            yield from ((holder, each) for each in fragments if each.export in exports)


def defined_in_library(workspace: Workspace, buffer: Buffer, symbol: Symbol) -> tuple[Buffer, Symbol] | None:
    """For an EXTERNPROTO or one of its fields: the counterpart in the file that it names."""
    external = symbol.owner or symbol.definition.item
    if not isinstance(external, tree.ExternProto):
        return None
    for url in tree.walk([external.value] if external.value else []):
        target = (
            workspace.files_of(buffer).resolver.resolve(url.value, buffer.path) if type(url) is tree.String else None
        )
        library = target and target.path and workspace.read(target.path)
        if target and library and (proto := _exported_type(workspace, library, target.fragment)):
            spec = proto.kind.fields.get(symbol.name) if symbol.owner and proto.kind else None
            field = analysed(workspace, library).symbols.of_field(spec)
            return (library, field or proto) if field or not symbol.owner else None
    return None


def _exported_type(workspace: Workspace, library: Buffer, fragment: str) -> Symbol | None:
    analysis = analysed(workspace, library)
    wanted = Library(analysis.document).find(fragment)
    return next((each for each in analysis.symbols.all if each.definition.item is wanted), None)


def _destination(workspace: Workspace, buffer: Buffer, link: Link) -> types.Location | None:
    address, _, fragment = link.url.strip().partition("#")
    path = workspace.files_of(buffer).resolver.resolve(link.url, buffer.path).path if address else None
    top = types.Range(types.Position(0, 0), types.Position(0, 0))
    if path and not (link.resource is Resource.PROTOTYPE or (fragment and is_world_name(path.name))):
        return types.Location(workspace.uri_of(path), top)
    if not (holder := workspace.read(path) if path else None if address else buffer):
        return None
    if link.resource is Resource.PROTOTYPE:
        symbol = _exported_type(workspace, holder, fragment)
    else:
        symbol = analysed(workspace, holder).symbols.file_scope.nodes.get(unquote(fragment))
    if symbol is None:
        return types.Location(holder.uri, top) if path else None
    return types.Location(holder.uri, holder.range(*symbol.definition[:2]))


def _external_fields(workspace: Workspace, buffer: Buffer, field: Symbol) -> Iterator[Reference]:
    """The same field wherever an EXTERNPROTO declares it."""
    if not isinstance(field.owner, tree.Proto) or field.scope.proto or not buffer.path:
        return
    for holder in _worlds_with(workspace, buffer, "EXTERNPROTO"):
        for symbol in analysed(workspace, holder).symbols.all if field.name in holder.text else ():
            is_candidate = symbol.name == field.name and symbol.namespace is Namespace.FIELD
            if is_candidate and defined_in_library(workspace, holder, symbol) == (buffer, field):
                yield from ((holder, (each.start, each.end)) for each in symbol.occurrences)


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
        if (other := workspace.read(path)) and other.text.find(text, 1) >= 0:
            yield other


def _worlds_in(folder: Path) -> list[Path]:
    """A file that lies in the home folder or at the top of the disk does not make all of that its library."""
    if holds_home(folder):
        return [
            path for path in folder.iterdir() if is_world_name(path.name) and path.is_file() and not path.is_symlink()
        ]
    return worlds_under(folder)
