"""The protocol: which function answers each request, and what happens when a document changes."""

import asyncio
import logging
import os
import signal
import sys
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.capabilities import get_capability  # type: ignore[attr-defined]
from pygls.exceptions import JsonRpcContentModified, JsonRpcException, JsonRpcInternalError
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol, lsp_method
from pygls.uris import to_fs_path

from vrmltool.common.diagnostics import CallError
from vrmltool.files.options import ReadOptions
from vrmltool.files.parallel import exit_at_once, stop_workers, take_standard_input
from vrmltool.lsp import actions, colours, editing, navigation, outline
from vrmltool.lsp.buffers import Buffer
from vrmltool.lsp.checking import Checker
from vrmltool.lsp.completion import complete
from vrmltool.lsp.hover import hover
from vrmltool.lsp.worker import Worker, WorkerError
from vrmltool.lsp.workspace import Workspace

# The worker answers each of these as `job(workspace, buffer, params)`.
JOBS: dict[str, Callable[[Workspace, Buffer, Any], Any]] = {
    types.TEXT_DOCUMENT_HOVER: hover,
    types.TEXT_DOCUMENT_DEFINITION: navigation.definition,
    types.TEXT_DOCUMENT_REFERENCES: navigation.references,
    types.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT: navigation.highlights,
    types.TEXT_DOCUMENT_PREPARE_RENAME: editing.prepare_rename,
    types.TEXT_DOCUMENT_RENAME: editing.rename,
    types.TEXT_DOCUMENT_FORMATTING: editing.formatting,
    types.TEXT_DOCUMENT_DOCUMENT_SYMBOL: outline.document_symbols,
    types.TEXT_DOCUMENT_FOLDING_RANGE: outline.folding_ranges,
    types.TEXT_DOCUMENT_DOCUMENT_COLOR: colours.swatches,
}
COMPLETION = types.CompletionOptions(trigger_characters=[".", '"'])


class _Protocol(LanguageServerProtocol):
    """Hands the documents to the server's buffers, in place of pygls's own store."""

    _server: "Server"

    @lsp_method(types.TEXT_DOCUMENT_DID_OPEN)
    def lsp_text_document__did_open(self, params: types.DidOpenTextDocumentParams) -> None:
        self._server.open(params.text_document)

    @lsp_method(types.TEXT_DOCUMENT_DID_CHANGE)
    def lsp_text_document__did_change(self, params: types.DidChangeTextDocumentParams) -> None:
        self._server.change(params)

    @lsp_method(types.TEXT_DOCUMENT_DID_CLOSE)
    def lsp_text_document__did_close(self, params: types.DidCloseTextDocumentParams) -> None:
        self._server.close(params.text_document.uri)


class Server(LanguageServer):
    def __init__(self, state: Workspace) -> None:
        super().__init__("vrmltool", version("vrmltool"), protocol_cls=_Protocol)
        self.state = state
        self.was_shut_down = False
        self._worker = Worker()
        self._checker = Checker(self._worker, self.text_document_publish_diagnostics, self._complain)
        self._requests: dict[asyncio.Future[Any], str] = {}  # The requests under way, with their documents' URIs.
        self._complaints: set[str] = set()

        self._on(types.INITIALIZE, self._initialize)
        self._on(types.INITIALIZED, self._watch_files)
        self._on(types.SHUTDOWN, self._shut_down)
        self._on(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS, self._folders_changed)
        self._on(types.WORKSPACE_DID_CHANGE_WATCHED_FILES, self._files_changed)
        self._on(types.TEXT_DOCUMENT_DID_SAVE, self._saved)
        self._on(types.TEXT_DOCUMENT_COMPLETION, self._complete, COMPLETION)
        self._on(types.TEXT_DOCUMENT_COLOR_PRESENTATION, colours.presentations)
        self._on_document(types.TEXT_DOCUMENT_CODE_ACTION, self._code_actions, types.CodeActionOptions(actions.KINDS))
        for method, job in JOBS.items():
            self._on_document(method, partial(self._worker.run, job))

    def _on(self, method: str, handler: Callable[[Any], Any], options: object = None) -> None:
        # pygls sets attributes on a handler, which a bound method does not allow, so the handler is wrapped.
        self.feature(method, options)(lambda params: handler(params))

    def _on_document(
        self, method: str, answer: Callable[[Workspace, Buffer, Any], Awaitable[Any]], options: object = None
    ) -> None:
        """Answer a request about one version of a document. An edit of that document cancels it."""

        async def handle(params: Any) -> Any:
            buffer = self.state.buffers.get(params.text_document.uri)
            if buffer is None:
                return None
            request = asyncio.ensure_future(answer(self.state, buffer, params))
            self._requests[request] = buffer.uri
            try:
                await asyncio.wait([request])
                if request.cancelled():
                    raise JsonRpcContentModified
                return request.result()
            except CallError as error:
                raise JsonRpcException(str(error), types.LSPErrorCodes.RequestFailed.value) from None
            except WorkerError as error:
                self._complain(str(error))
                raise JsonRpcInternalError(str(error)) from None
            finally:
                request.cancel()  # The client may have cancelled this handler.
                del self._requests[request]

        self.feature(method, options)(handle)

    def _supports(self, capability: str) -> Any:
        return get_capability(self.client_capabilities, capability)

    def _complain(self, message: str) -> None:
        """Each message is shown once, and not after every keystroke."""
        if message not in self._complaints and not self.was_shut_down:
            self._complaints.add(message)
            self.window_show_message(types.ShowMessageParams(types.MessageType.Error, f"vrml: {message}"))

    # The session

    def _initialize(self, _params: object) -> None:
        self._worker.start()
        self.state = replace(
            self.state,
            encoding=types.PositionEncodingKind(self.workspace.position_encoding).value,
            has_markdown=types.MarkupKind.Markdown in (self._supports("text_document.hover.content_format") or ()),
            has_versioned_edits=bool(self._supports("workspace.workspace_edit.document_changes")),
            has_nested_symbols=bool(
                self._supports("text_document.document_symbol.hierarchical_document_symbol_support")
            ),
            folders=self._folders(),
        )

    def _folders(self) -> tuple[Path, ...]:
        uris = [folder.uri for folder in self.workspace.folders.values()]
        if not uris:
            uris = [self.workspace.root_uri or ""]
        names = [to_fs_path(uri) for uri in uris]
        return tuple(Path(name) for name in names if name)

    def _watch_files(self, _params: object) -> None:
        """A texture, a linked world or the settings may change outside the editor."""
        if self._supports("workspace.did_change_watched_files.dynamic_registration"):
            watchers = types.DidChangeWatchedFilesRegistrationOptions([types.FileSystemWatcher("**/*")])
            registration = types.Registration("files", types.WORKSPACE_DID_CHANGE_WATCHED_FILES, watchers)
            self.client_register_capability(types.RegistrationParams([registration]))

    def _shut_down(self, _params: object) -> None:
        self.was_shut_down = True
        self._checker.stop()

    def shutdown(self) -> None:
        self._worker.close()
        super().shutdown()  # type: ignore[no-untyped-call]

    def _folders_changed(self, _params: object) -> None:
        self.state = replace(self.state, folders=self._folders())
        self._checker.forget()
        self._checker.restart(self.state)

    def _files_changed(self, params: types.DidChangeWatchedFilesParams) -> None:
        changes = [change for change in params.changes if "/.git/" not in change.uri]
        if not changes:
            return
        if any(change.type != types.FileChangeType.Changed for change in changes):
            self._checker.forget()  # A file was made or deleted, which the stamps of the checked files do not show.
        self._checker.restart(self.state)

    # The documents

    def open(self, document: types.TextDocumentItem) -> None:
        self._replace(Buffer(document.uri, document.text, self.state.encoding, document.version))

    def change(self, params: types.DidChangeTextDocumentParams) -> None:
        if buffer := self.state.buffers.get(params.text_document.uri):
            for change in params.content_changes:
                buffer = buffer.changed(change, params.text_document.version)
            self._replace(buffer)

    def close(self, uri: str) -> None:
        self.state = self.state.without_buffer(uri)
        self._cancel_requests(uri)
        self._checker.restart(self.state)

    def _saved(self, _params: object) -> None:
        self._checker.forget(only_open=True)
        self._checker.restart(self.state)

    def _replace(self, buffer: Buffer) -> None:
        self.state = self.state.with_buffer(buffer)
        self._cancel_requests(buffer.uri)
        self._checker.restart(self.state, buffer)

    def _cancel_requests(self, uri: str) -> None:
        for request, its_uri in self._requests.items():
            if its_uri == uri:
                request.cancel()

    def _complete(self, params: types.CompletionParams) -> types.CompletionList | None:
        buffer = self.state.buffers.get(params.text_document.uri)
        snippets = bool(self._supports("text_document.completion.completion_item.snippet_support"))
        return complete(buffer, params.position, snippets=snippets) if buffer else None

    async def _code_actions(
        self, workspace: Workspace, buffer: Buffer, params: types.CodeActionParams
    ) -> list[types.CodeAction]:
        diagnostics = await self._checker.diagnostics_of(buffer)
        kinds = actions.wanted_kinds(params.context)
        chosen = actions.touching(buffer, diagnostics, params.range) if types.CodeActionKind.QuickFix in kinds else []
        fix_all = types.CodeActionKind.SourceFixAll in kinds and any(diagnostic.fix for diagnostic in diagnostics)
        if not (chosen or fix_all):
            return []
        return await self._worker.run(actions.code_actions, workspace, buffer, chosen, fix_all)


def serve(options: ReadOptions, *, quiet: bool = False) -> int:
    """Serve on standard input and output until the client leaves. Returns the exit status."""
    # Only the protocol may reach standard output, whatever an installed node type prints here or in the worker.
    output = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    requests = os.fdopen(take_standard_input(), "rb")
    # pygls logs each refused or outdated request with a traceback, though it is an ordinary answer.
    logging.getLogger("pygls.protocol.json_rpc").addFilter(_is_unexpected)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, _stop)
    server = Server(Workspace(options, quiet))
    server.start_io(requests, output)
    return 0 if server.was_shut_down else 1


def _is_unexpected(record: logging.LogRecord) -> bool:
    is_refusal = record.exc_info and isinstance(record.exc_info[1], JsonRpcException)
    return record.levelno >= logging.ERROR and not is_refusal


def _stop(number: int, _frame: object) -> None:
    """Unwinding would wait for the thread that reads standard input, and there is nothing to clean up."""
    stop_workers()
    exit_at_once(number)
