"""Quick fixes for diagnostics, and all of `--fix` at once."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from lsprotocol import types
from lsprotocol.types import CodeActionKind

from vrmltool.common.diagnostics import CallError, Diagnostic, Edit, quoted
from vrmltool.common.diagnostics.catalogue.scene import ILLEGAL_NAME
from vrmltool.common.source import LINE_END, edited
from vrmltool.files.settings import SettingsFinder
from vrmltool.lsp.analysis import analysed
from vrmltool.lsp.buffers import Buffer
from vrmltool.lsp.checking import as_lsp, settings_for
from vrmltool.lsp.cursor import Cursor
from vrmltool.lsp.descriptions import shortened
from vrmltool.lsp.editing import replacement, workspace_edit
from vrmltool.lsp.navigation import links_to, references_to
from vrmltool.lsp.workspace import Workspace
from vrmltool.tools.lint.one_file import CheckRequest, Fixing, check_file

KINDS = [CodeActionKind.QuickFix, CodeActionKind.SourceFixAll]
MOST_DIAGNOSTICS = 20  # This many diagnostics get actions in one request.
INDENT = re.compile(r"[ \t]*")
LONGEST_TITLED = 60  # A fix that spans more characters than this is not spelt out in its title.

Edits = list[tuple[Buffer, Edit]]


def wanted_kinds(context: types.CodeActionContext) -> list[CodeActionKind]:
    """The kinds of action that the editor asks for. A kind such as `source` stands for all the kinds below it."""
    if context.only is None:
        # Fixing everything takes several passes, so it is not worked out each time that the cursor moves.
        if context.trigger_kind is types.CodeActionTriggerKind.Automatic:
            return [CodeActionKind.QuickFix]
        return list(KINDS)
    names = [str(getattr(kind, "value", kind)) for kind in context.only]
    prefixes = tuple(f"{name}." for name in names)
    return [kind for kind in KINDS if f"{kind.value}.".startswith(prefixes)]


def touching(buffer: Buffer, diagnostics: list[Diagnostic], selection: types.Range) -> list[Diagnostic]:
    """The diagnostics on the lines of the selection. The ones that touch the selected text come first."""
    start, end = buffer.offset(selection.start), buffer.offset(selection.end)
    lines = range(selection.start.line + 1, selection.end.line + 2)  # A diagnostic counts lines from 1.

    def is_apart(diagnostic: Diagnostic) -> bool:
        fault_start, fault_end = buffer.span_of(diagnostic.location)
        return fault_end < start or end < fault_start

    on_the_lines = [diagnostic for diagnostic in diagnostics if diagnostic.location.line in lines]
    return sorted(on_the_lines, key=is_apart)[:MOST_DIAGNOSTICS]


def code_actions(
    workspace: Workspace, buffer: Buffer, diagnostics: list[Diagnostic], fix_all: bool
) -> list[types.CodeAction]:
    if analysed(workspace, buffer).document.is_xml:
        why = "XML is not edited; `vrml upgrade` makes VRML97 of it"
        return [types.CodeAction(f"No fix: {why}", CodeActionKind.QuickFix, disabled=types.CodeActionDisabled(why))]
    actions = []
    for diagnostic in diagnostics:
        shown = [as_lsp(workspace, buffer, diagnostic)]
        for title, edits, is_preferred in _offers(workspace, buffer, diagnostic):
            with suppress(CallError):  # A file that links here cannot be edited.
                edit = workspace_edit(workspace, edits)
                actions.append(types.CodeAction(title, CodeActionKind.QuickFix, shown, is_preferred, edit=edit))
    edits = _all_fixes(workspace, buffer) if fix_all else []
    if edits:
        with suppress(CallError):
            edit = workspace_edit(workspace, edits)
            actions.append(
                types.CodeAction("Fix all that has one evident meaning", CodeActionKind.SourceFixAll, edit=edit)
            )
    return actions


def _offers(workspace: Workspace, buffer: Buffer, diagnostic: Diagnostic) -> Iterator[tuple[str, Edits, bool]]:
    """The title of each action, its edits, and whether it is the evident one."""
    start, end = buffer.span_of(diagnostic.location)
    own = [(buffer, edit) for edit in diagnostic.fix]
    is_renaming = own and diagnostic.code == ILLEGAL_NAME.name
    found = analysed(workspace, buffer).symbols.at(start) if is_renaming else None
    if found:
        symbol, _ = found
        name = diagnostic.fix[0].text
        links = [(holder, Edit(*span, name)) for holder, span in references_to(workspace, buffer, symbol)]
        yield f"Rename to {quoted(name)}", own + links, True
    elif own:
        yield _title(buffer, diagnostic), own, True
    elif suggestion := diagnostic.suggestion:
        yield f"Change to {quoted(suggestion)}", [(buffer, Edit(start, end, suggestion))], False
    if not analysed(workspace, buffer).document.intact:
        return
    if comment := _ignore_comment(buffer, diagnostic):
        yield f"Ignore {diagnostic.code} here", [(buffer, comment)], False


def _title(buffer: Buffer, diagnostic: Diagnostic) -> str:
    edits = sorted(diagnostic.fix)
    start, end = edits[0].start, edits[-1].end
    if end - start > LONGEST_TITLED or LINE_END.search(buffer.text, start, end):
        return f"Fix: {diagnostic.message}"
    new = shortened(edited(buffer.text, edits, start, end))
    return f"Change to {quoted(new)}" if new else f"Delete {quoted(buffer.text[start:end])}"


def _ignore_comment(buffer: Buffer, diagnostic: Diagnostic) -> Edit | None:
    """A comment on a line of its own, above the fault. There is no place for one in a string or before the header."""
    start = buffer.offset(types.Position(diagnostic.location.line - 1, 0))
    line_end = LINE_END.search(buffer.text)
    indent = INDENT.match(buffer.text, start)
    if not (start and line_end and indent) or Cursor(buffer.text, start).string_start is not None:
        return None
    return Edit(start, start, f"{indent[0]}# vrml: ignore[{diagnostic.code}]{line_end[0]}")


def _all_fixes(workspace: Workspace, buffer: Buffer) -> Edits:
    """The edits that `--fix` makes to the buffer, and to the links in other files that name what it renames."""
    source = buffer.source
    # Faulty settings need no complaint here, because the check of the buffer has already made one.
    settings = settings_for(Path(source.name), SettingsFinder(), lambda _: None)
    reading = workspace.options_for(buffer)
    request = CheckRequest(
        source, source.name, source.path, settings, reading, fixing=Fixing.TEXT, texts=workspace.texts
    )
    result = check_file(request)
    if not result.output:
        return []
    edits = [(buffer, replacement(buffer.text, result.output))]
    if result.renamed:
        for holder, fragment in links_to(workspace, buffer, set(result.renamed)):
            if holder is not buffer:
                edits.append((holder, Edit(fragment.start, fragment.end, result.renamed[fragment.export])))
    return edits
