"""The real server, through a real client. Starting one takes a second, so each test goes through a whole session."""

import asyncio
import subprocess
import sys

import pytest
import pytest_lsp
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from tests.support import SAMPLES, VRML97, write_world

SERVER = [sys.executable, "-m", "vrmltool", "lsp"]
PATIENCE = 60  # seconds, only so that a fault cannot hang the tests


class Session:
    def __init__(self, client, folder):
        self.client, self.folder = client, folder
        self.versions = {}

    async def start(self, editor="neovim@v0.11.0", encoding=None):
        capabilities = pytest_lsp.client_capabilities(editor)
        if encoding:
            capabilities.general = types.GeneralClientCapabilities(position_encodings=[encoding])
        folders = [types.WorkspaceFolder(self.folder.as_uri(), "worlds")]
        params = types.InitializeParams(capabilities, workspace_folders=folders)
        return (await self.client.initialize_session(params)).capabilities

    def uri(self, name):
        return name if ":" in name else (self.folder / name).as_uri()

    def id(self, name="a.wrl"):
        return types.TextDocumentIdentifier(self.uri(name))

    def open(self, text, name="a.wrl"):
        self.versions[name] = 1
        item = types.TextDocumentItem(self.uri(name), "vrml", 1, text)
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))

    def edit(self, line, start, end, text, name="a.wrl"):
        self.versions[name] += 1
        where = types.Range(types.Position(line, start), types.Position(line, end))
        document = types.VersionedTextDocumentIdentifier(self.versions[name], self.uri(name))
        change = types.TextDocumentContentChangePartial(where, text)
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))

    async def shows(self, *codes, name="a.wrl"):
        """Wait until the file has just these diagnostics, and return them."""
        async with asyncio.timeout(PATIENCE):
            while True:
                found = self.client.diagnostics.get(self.uri(name))
                if found is not None and [diagnostic.code for diagnostic in found] == [*codes]:
                    return found
                await asyncio.sleep(0.005)


def make_client():
    client = pytest_lsp.make_test_lsp_client()
    client.feature(types.CLIENT_REGISTER_CAPABILITY)(lambda _params: None)
    return client


@pytest_lsp.fixture(config=pytest_lsp.ClientServerConfig(server_command=SERVER, client_factory=make_client))
async def client(lsp_client: pytest_lsp.LanguageClient):
    yield
    await lsp_client.shutdown_session()


@pytest.fixture
def session(client, tmp_path):
    return Session(client, tmp_path)


@pytest.mark.parametrize(
    ("editor", "encoding", "units"),
    [("visual-studio-code", None, 3), ("neovim@v0.11.0", "utf-8", 6), ("emacs", "utf-32", 2)],
)
async def test_every_feature_in_the_encoding_of_the_client(session, editor, encoding, units):
    """`units` is the length of the name é😀."""
    client, document = session.client, session.id()
    assert (await session.start(editor, encoding)).position_encoding == (encoding or "utf-16")
    session.open(f"{VRML97}DEF é😀 PointLight {{ colr 1 0 0 }}\nGroup {{\n  children USE é😀\n}}\n")
    [fault] = await session.shows("unknown-field")
    start = len("DEF ") + units + len(" PointLight { ")
    assert fault.range == types.Range(types.Position(1, start), types.Position(1, start + 4))
    assert fault.severity == types.DiagnosticSeverity.Error

    params = types.CodeActionParams(document, fault.range, types.CodeActionContext([fault]))
    fix, ignore, fix_all = await client.text_document_code_action_async(params)
    [edit] = fix.edit.document_changes[0].edits if fix.edit.document_changes else fix.edit.changes[document.uri]
    assert (edit.range, edit.new_text) == (fault.range, "color")
    assert (ignore.title, fix_all.kind) == ("Ignore unknown-field here", "source.fixAll")
    session.edit(1, start, start + 4, "color")
    await session.shows()

    at_field, at_use = types.Position(1, start + 2), types.Position(3, 15)
    offered = await client.text_document_completion_async(types.CompletionParams(document, at_field))
    assert "intensity" in [offer.label for offer in offered.items]
    said = await client.text_document_hover_async(types.HoverParams(document, at_field))
    assert "exposedField SFColor color 1 1 1" in said.contents.value
    name = types.Range(types.Position(1, 4), types.Position(1, 4 + units))
    assert (await client.text_document_definition_async(types.DefinitionParams(document, at_use))).range == name
    params = types.ReferenceParams(types.ReferenceContext(True), document, at_use)
    assert len(await client.text_document_references_async(params)) == 2
    assert await client.text_document_rename_async(types.RenameParams(document, at_use, "Lamp"))
    with pytest.raises(JsonRpcException, match="may not start with '1'"):
        await client.text_document_rename_async(types.RenameParams(document, at_use, "1st"))
    symbols = await client.text_document_document_symbol_async(types.DocumentSymbolParams(document))
    assert [symbol.name for symbol in symbols][:2] == ["é😀", "Group"]
    [fold] = await client.text_document_folding_range_async(types.FoldingRangeParams(document))
    assert (fold.start_line, fold.end_line) == (2, 3)
    [swatch] = await client.text_document_document_color_async(types.DocumentColorParams(document))
    assert swatch.range.start.character == start + len("color ")
    params = types.DocumentFormattingParams(document, types.FormattingOptions(2, True))
    assert await client.text_document_formatting_async(params)
    assert client.messages == []


async def test_linked_files_are_checked_from_their_unsaved_text(session):
    library = "PROTO Lamp [ field SFFloat power 1 ] { Group { } }"
    write_world(session.folder / "parts/lib.wrl", library)
    write_world(session.folder / "parts/room.wrl", "USE Nothing")
    await session.start()
    text = 'EXTERNPROTO Lamp [ field SFFloat power ] "../parts/lib.wrl"\nInline { url "../parts/room.wrl" }'
    session.open(VRML97 + text, "site/a.wrl")  # It has never been saved, and reads under the editor's folder.
    await session.shows(name="site/a.wrl")
    await session.shows("undefined-name", name="parts/room.wrl")

    session.open(VRML97 + library, "parts/lib.wrl")
    session.edit(1, 27, 32, "force", "parts/lib.wrl")
    [fault] = await session.shows("externproto-mismatch", name="site/a.wrl")
    assert fault.related_information[0].location.uri == session.uri("parts/lib.wrl")
    session.client.text_document_did_close(types.DidCloseTextDocumentParams(session.id("parts/lib.wrl")))
    await session.shows(name="site/a.wrl")

    write_world(session.folder / "parts/room.wrl", "Transform { rotation 0 0 0 1 }")
    event = types.FileEvent(session.uri("parts/room.wrl"), types.FileChangeType.Changed)
    session.client.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams([event]))
    await session.shows("zero-axis", name="parts/room.wrl")
    session.client.text_document_did_close(types.DidCloseTextDocumentParams(session.id("site/a.wrl")))
    await session.shows(name="parts/room.wrl")


async def test_settings_hold_and_faulty_ones_are_named_once(session):
    settings = session.folder / "vrml.toml"
    settings.write_text('ignore = ["degrees"]\n[severity]\nzero-axis = "error"')
    await session.start()
    session.open(f"{VRML97}Transform {{ rotation 0 0 0 1 }} Transform {{ rotation 0 1 0 90 }}")
    assert (await session.shows("zero-axis"))[0].severity == types.DiagnosticSeverity.Error
    settings.write_text('ignore = ["degres"]')
    session.edit(1, 0, 0, " ")
    await session.shows("zero-axis", "degrees")
    session.edit(1, 0, 0, "USE A ")
    await session.shows("undefined-name", "zero-axis", "degrees")
    [message] = session.client.messages
    assert "did you mean 'degrees'?" in message.message


async def test_a_world_runs_nothing_and_reads_nothing_outside_its_root(session):
    secret = write_world(session.folder / "secret.wrl", "USE Hidden")
    session.folder /= "root"
    await session.start()
    script = 'Script { url "javascript: while (true) { }" }'
    session.open(f'{VRML97}{script} Inline {{ url "../secret.wrl" }}')
    [fault] = await session.shows("missing-file")
    assert "leads out of the world's root folder" in fault.message
    assert secret.as_uri() not in session.client.diagnostics


async def test_an_edit_outdates_the_requests_before_it(session):
    await session.start()
    session.open(VRML97 + "Group { }\n" * 100_000)
    stale = session.client.text_document_document_symbol_async(types.DocumentSymbolParams(session.id()))
    stale = asyncio.ensure_future(stale)
    await asyncio.sleep(0)
    session.open(f"{VRML97}USE A")
    with pytest.raises(JsonRpcException) as raised:
        await stale
    assert raised.value.code == types.LSPErrorCodes.ContentModified
    await session.shows("undefined-name")


async def test_typing_a_sample_into_a_new_document(session):
    client, name = session.client, "untitled:Untitled-1"
    await session.start()
    session.open("", name)
    await session.shows("not-vrml", name=name)
    line = column = 0
    for character in (SAMPLES / "toggle.wrl").read_text():
        session.edit(line, column, column, character, name)
        line, column = (line + 1, 0) if character == "\n" else (line, column + 1)
        await client.text_document_completion_async(
            types.CompletionParams(session.id(name), types.Position(line, column))
        )
    await client.text_document_document_symbol_async(types.DocumentSymbolParams(session.id(name)))
    await session.shows(name=name)
    assert client.messages == []


def test_the_server_ends_with_its_input_and_writes_nothing_else():
    ran = subprocess.run(SERVER, input=b"", capture_output=True, timeout=PATIENCE)
    assert (ran.returncode, ran.stdout, ran.stderr) == (1, b"", b"")


def test_no_other_command_imports_pygls():
    program = (
        "import sys; from tests.support import SAMPLES, vrml; vrml('--help'); vrml('validate', SAMPLES / 'door.wrl')\n"
        "assert not {'pygls', 'lsprotocol'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", program], check=True, cwd=SAMPLES.parent)
