"""The editor knows X3D's names in a file of the classic encoding."""

from lsprotocol import types

from tests.lsp.editor import Document
from vrmltool.lsp.completion import complete
from vrmltool.lsp.editing import rename
from vrmltool.lsp.hover import hover

HEAD = "#X3D V3.3 utf8\nPROFILE Immersive\n"


def opened(text):
    return Document(HEAD + text, "/nowhere/a.x3dv")


def offered(text):
    document = opened(text)
    return {item.label for item in complete(document.buffer, document.position).items}


def test_x3ds_nodes_and_fields_are_offered():
    assert "TriangleSet" in offered("Shape { geometry ‸ }")
    assert offered("Switch { ‸ }") & {"children", "choice"} == {"children"}
    assert "SFDouble" in offered("Script { inputOnly ‸ }")


def test_a_hover_has_x3ds_access_type():
    assert opened("Shape { geometry Box { so‸lid FALSE } }").ask(hover).contents.value == "initializeOnly SFBool solid"


def test_a_name_is_renamed_in_its_export_too():
    document = opened("DEF ‸A Inline { }\nIMPORT A.B\nEXPORT A AS Hall")
    after = document.after(document.ask(rename, types.RenameParams, new_name="New"))
    assert after["a.x3dv"].endswith("DEF New Inline { }\nIMPORT New.B\nEXPORT New AS Hall")


def test_an_export_keeps_the_name_that_other_files_know():
    document = opened("DEF ‸A Group { }\nEXPORT A")
    after = document.after(document.ask(rename, types.RenameParams, new_name="New"))
    assert after["a.x3dv"].endswith("EXPORT New AS A")
