"""The editor's requests write no VRML into XML."""

import pytest
from lsprotocol import types

from tests.lsp.editor import Document
from vrmltool.common.diagnostics import CallError
from vrmltool.lsp.actions import code_actions
from vrmltool.lsp.colours import swatches
from vrmltool.lsp.completion import complete
from vrmltool.lsp.editing import formatting, prepare_rename

XML = "<X3D version='3.3'><Scene><PointLight DEF='Lamp' color='1 0 0'/></Scene></X3D>"


@pytest.mark.parametrize("job", [formatting, prepare_rename])
def test_formatting_and_renaming_say_why_not(job):
    with pytest.raises(CallError, match="is XML"):
        Document(XML, "/nowhere/a.x3d").ask(job)


def test_nothing_is_offered_that_would_edit_it():
    document = Document(XML, "/nowhere/a.x3d")
    [action] = code_actions(document.workspace, document.buffer, [], fix_all=True)
    assert action.edit is None and "XML" in action.disabled.reason
    assert document.ask(swatches) == []
    assert complete(document.buffer, types.Position(0, 26)).items == []
