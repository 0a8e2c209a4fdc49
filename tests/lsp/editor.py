"""The server's functions, called in this process on a text in which `‸` stands for the cursor."""

from collections import defaultdict
from itertools import pairwise
from pathlib import Path

from lsprotocol import types

from tests.support import with_header
from vrmltool.common.diagnostics import Edit
from vrmltool.common.source import edited
from vrmltool.lsp.buffers import Buffer
from vrmltool.lsp.workspace import Workspace

CURSOR = "‸"


class Document:
    def __init__(self, text, path="/nowhere/a.wrl", others=(), **state):
        marked = text if text.startswith("<") else with_header(text)
        self.buffer = Buffer(Path(path).absolute().as_uri(), marked.replace(CURSOR, ""), version=1)
        self.position = self.buffer.position(max(0, marked.find(CURSOR)))
        self.id = types.TextDocumentIdentifier(self.buffer.uri)
        buffers = {buffer.uri: buffer for buffer in (self.buffer, *others)}
        self.workspace = Workspace(buffers=buffers, **{"has_nested_symbols": True, **state})

    def ask(self, job, params=types.TextDocumentPositionParams, **more):
        return job(self.workspace, self.buffer, params(text_document=self.id, position=self.position, **more))

    def holder(self, uri):
        return self.workspace.buffers.get(uri) or self.workspace.read(Buffer(uri, "").path)

    def text_at(self, where, uri=None):
        buffer = self.holder(uri or self.buffer.uri)
        return buffer.text[buffer.offset(where.start) : buffer.offset(where.end)]

    def place(self, location):
        """The file's name, the line from 1, and the text."""
        name = Buffer(location.uri, "").path.name
        return name, location.range.start.line + 1, self.text_at(location.range, location.uri)

    def after(self, edit):
        """The texts that a WorkspaceEdit leaves, by file name and without their headers."""
        texts = defaultdict(str)
        for uri, edits in edit.changes.items():
            texts[self.holder(uri).path.name] = applied(self.holder(uri), edits).partition("\n")[2]
        return dict(texts)


def applied(buffer, edits):
    """As the protocol has it, the edits may not overlap, and those at one place are made in their order."""
    spans = [Edit(buffer.offset(edit.range.start), buffer.offset(edit.range.end), edit.new_text) for edit in edits]
    spans.sort(key=lambda edit: edit[:2])
    assert all(first.end <= second.start for first, second in pairwise(spans))
    return edited(buffer.text, spans)
