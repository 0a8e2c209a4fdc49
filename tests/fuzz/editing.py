"""Texts and positions through every handler of the language server, in this process."""

import random
from functools import cache
from pathlib import Path

from lsprotocol import converters, types

from tests.fuzz.mutations import MARKS, guarded, mutated
from tests.lsp.editor import applied
from tests.support import SAMPLES
from vrmltool.common.diagnostics import CallError
from vrmltool.common.limits import deep_recursion
from vrmltool.files.settings import Settings
from vrmltool.lsp import actions, checking, editing
from vrmltool.lsp.buffers import WIDER_FROM, Buffer
from vrmltool.lsp.completion import complete
from vrmltool.lsp.server import JOBS
from vrmltool.lsp.workspace import Workspace
from vrmltool.tools.lint.one_file import CheckRequest

URI = "untitled:fuzz"  # A document without a file has no folder of other worlds to search.
ODD_CHARACTERS = ["\ufeff", "\ud83d", "😀", "\x85", "\x0c", "\r\n", "```"]
converter = cache(converters.get_converter)


class Params:
    """Whatever any of the handlers reads of its parameters."""

    def __init__(self, position):
        self.position = position
        self.new_name = "Renamed"
        self.context = types.ReferenceContext(include_declaration=True)


def exercise(buffer, positions):
    """Check the buffer, and ask for everything at each position. Each answer has to be fit to send and apply."""
    workspace = Workspace(encoding=buffer.encoding, has_markdown=True, has_nested_symbols=True).with_buffer(buffer)
    request = CheckRequest(Path(), buffer.uri, buffer.path, Settings(), workspace.options)
    with deep_recursion(workspace.options.limits):
        result = checking.check(workspace, buffer, request)
        own = [
            each for each in (*result.diagnostics, result.refusal) if each and each.location.file == buffer.source.name
        ]
        answers = [checking.as_lsp(workspace, buffer, each) for each in own]
        answers += actions.code_actions(workspace, buffer, own[:3], fix_all=any(each.fix for each in own))
        for position in positions:
            answers.append(complete(buffer, position, snippets=True))
            for method, job in JOBS.items():
                try:
                    answers.append(job(workspace, buffer, Params(position)))
                except CallError:
                    assert job in (editing.rename, editing.prepare_rename), f"{method} was refused"
    for answer in answers:
        if isinstance(edit := getattr(answer, "edit", answer), types.WorkspaceEdit):
            applied(buffer, edit.changes[buffer.uri])
    converter().unstructure([each for each in answers if not isinstance(each, types.CompletionList)])


def text_of(seed):
    """A mutated world, perhaps cut short as if it were being typed, and perhaps with odd characters."""
    chance, text = random.Random(-seed), mutated(seed)
    if chance.random() < 0.4:
        text = text[: chance.randrange(len(text) + 1)]
    for _ in range(chance.choice([0, 0, 1, 4])):
        at = chance.choice([0, chance.randrange(len(text) + 1), chance.randrange(len(text) + 1)])
        text = text[:at] + chance.choice(chance.choice([ODD_CHARACTERS, MARKS])) + text[at:]
    return text


def failure(seed):
    chance = random.Random(seed)
    buffer = Buffer(URI, text_of(seed), chance.choice(list(WIDER_FROM)), version=1)
    offsets = [len(buffer.text), *(chance.randrange(len(buffer.text) + 1) for _ in range(2))]
    anywhere = types.Position(chance.randrange(20), chance.randrange(200))
    return guarded(exercise, buffer, [*map(buffer.position, offsets), anywhere])


def typing_failure(keystroke):
    """Type one more character of a sample."""
    path, length = keystroke
    text = path.read_text()
    before = Buffer(URI, text[: length - 1], version=1)
    end = before.position(length - 1)
    buffer = before.changed(types.TextDocumentContentChangePartial(types.Range(end, end), text[length - 1]), 2)
    assert buffer.text == text[:length]
    return guarded(exercise, buffer, [buffer.position(length)])


def keystrokes():
    return [(path, length + 1) for path in sorted(SAMPLES.rglob("*.wrl")) for length in range(len(path.read_text()))]
