"""Requests that are answered with edits: renaming and formatting."""

from collections import defaultdict
from collections.abc import Iterable
from os.path import commonprefix

from lsprotocol import types

from vrmltool.common.diagnostics import CallError, Edit, Sink, WorldError, printable, quoted
from vrmltool.language.scene.names import why_illegal
from vrmltool.language.scene.symbols import Namespace, Occurrence, Symbol, Symbols, built_in_type
from vrmltool.language.syntax import tree
from vrmltool.language.syntax.patterns import KEYWORDS
from vrmltool.language.syntax.printing.reformat import canonical_text, check_not_xml, check_same_reading
from vrmltool.language.syntax.reading import parse_file
from vrmltool.lsp.analysis import analysed
from vrmltool.lsp.buffers import Buffer
from vrmltool.lsp.navigation import references_to
from vrmltool.lsp.workspace import Workspace


def prepare_rename(workspace: Workspace, buffer: Buffer, params: types.PrepareRenameParams) -> types.Range | None:
    found = _renamable(workspace, buffer, params.position)
    if found is None:
        return None
    _, occurrence = found
    return buffer.range(occurrence.start, occurrence.end)


def rename(workspace: Workspace, buffer: Buffer, params: types.RenameParams) -> types.WorkspaceEdit | None:
    """Raises CallError if the new name would be illegal, or would change what any name refers to."""
    found = _renamable(workspace, buffer, params.position)
    if found is None:
        return None
    symbol, _ = found
    name = params.new_name
    if name != symbol.name:
        _check_new_name(analysed(workspace, buffer).symbols, symbol, name)
    places = references_to(workspace, buffer, symbol)
    edits = [(holder, Edit(*span, name)) for holder, span in places]
    for _, end, item in symbol.occurrences:
        if isinstance(item, tree.Export) and item.alias is None:  # Other files go on importing the old name.
            edits.append((buffer, Edit(end, end, f" AS {symbol.name}")))
    return workspace_edit(workspace, edits)


def _renamable(workspace: Workspace, buffer: Buffer, position: types.Position) -> tuple[Symbol, Occurrence] | None:
    _check_not_xml(workspace, buffer)
    found = analysed(workspace, buffer).symbols.at(buffer.offset(position))
    if found is None:
        return None
    symbol, _ = found
    if isinstance(symbol.owner, tree.Node):
        raise CallError("a Script's program uses the names of its fields and events, so they are not renamed")
    if isinstance(symbol.owner, tree.ExternProto):
        raise CallError("this field belongs to the PROTO that the EXTERNPROTO names: rename it there")
    return found


def _check_not_xml(workspace: Workspace, buffer: Buffer) -> None:
    if analysed(workspace, buffer).document.is_xml:
        name = printable(buffer.source.name)
        raise CallError(f"{name} is XML, which is not edited; `vrml upgrade` makes VRML97 of it")


def _check_new_name(symbols: Symbols, symbol: Symbol, name: str) -> None:
    dialect = symbols.document.dialect
    if why := why_illegal(name, dialect.is_like_vrml1):
        raise CallError(f"the name {quoted(name)} {why}")
    if not name or name in KEYWORDS or any(mark in name for mark in "#,[]"):  # VRML 1.0 has no rule against these.
        raise CallError(f"{quoted(name)} would not be read as a name")
    others = [other for other in symbols.all if other.namespace is symbol.namespace and other is not symbol]
    if symbol.namespace is Namespace.NODE:
        is_taken = any(other.name == name and other.scope is symbol.scope for other in others)
    elif symbol.namespace is Namespace.TYPE:
        is_taken = any(other.name == name for other in others) or built_in_type(name, dialect) is not None
    else:
        siblings = [other for other in others if other.owner is symbol.owner]
        is_taken = any(_with_event_names(sibling.name) & _with_event_names(name) for sibling in siblings)
    if is_taken:
        raise CallError(f"there is already a {symbol.namespace.value} named {quoted(name)} here")


def _with_event_names(name: str) -> set[str]:
    """An exposedField also takes the names of its two events."""
    return {name, f"set_{name}", f"{name}_changed"}


def workspace_edit(workspace: Workspace, edits: Iterable[tuple[Buffer, Edit]]) -> types.WorkspaceEdit:
    """The edits in the form that the editor takes. Raises CallError if one of the files cannot be edited as text."""
    by_buffer: dict[Buffer, set[Edit]] = defaultdict(set)
    for buffer, edit in edits:
        by_buffer[buffer].add(edit)

    changes: dict[Buffer, list[types.TextEdit]] = {}
    for buffer, own_edits in by_buffer.items():
        _check_not_xml(workspace, buffer)
        if not buffer.is_editable:
            name = printable(str(buffer.path))
            raise CallError(f"{name} has to change too, but is gzipped or not UTF-8; open it, or save it as plain text")
        changes[buffer] = [buffer.edit(*edit) for edit in sorted(own_edits)]

    if not workspace.has_versioned_edits:
        return types.WorkspaceEdit(changes={buffer.uri: text_edits for buffer, text_edits in changes.items()})
    document_edits = []
    for buffer, text_edits in changes.items():
        document = types.OptionalVersionedTextDocumentIdentifier(buffer.uri, buffer.version)
        document_edits.append(types.TextDocumentEdit(document, text_edits))
    return types.WorkspaceEdit(document_changes=document_edits)


def formatting(workspace: Workspace, buffer: Buffer, _params: object) -> list[types.TextEdit]:
    """The layout of `vrml print`. Like `print --write`, it leaves a text with a syntax error alone."""
    limits = workspace.options.limits
    try:
        document = parse_file(buffer.source, Sink(), limits)  # The analysed tree has the draft's spellings changed.
    except WorldError:
        return []
    check_not_xml(document)
    if not document.intact:
        return []
    text = canonical_text(document, limits)
    if text == buffer.text:
        return []
    check_same_reading(document, text, limits)
    return [buffer.edit(*replacement(buffer.text, text))]


def replacement(old: str, new: str) -> Edit:
    """One edit that makes `new` of `old`, and leaves out the lines at each end that they share."""
    start = commonprefix([old, new]).rfind("\n") + 1  # noqa: RUF071 - These are texts, not paths.
    shared_end = commonprefix([old[start:][::-1], new[start:][::-1]])  # noqa: RUF071
    kept = max(0, shared_end.rfind("\n"))
    return Edit(start, len(old) - kept, new[start : len(new) - kept])
