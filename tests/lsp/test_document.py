"""The outline, folding, swatches, formatting and quick fixes."""

import pytest
from lsprotocol import types

from tests.lsp.editor import Document, applied
from tests.support import SAMPLES, VRML1, VRML97, vrml, write_world
from vrmltool.lsp import outline
from vrmltool.lsp.actions import code_actions
from vrmltool.lsp.colours import presentations, swatches
from vrmltool.lsp.editing import formatting
from vrmltool.tools.lint.run import validate

WORLD = """# Two lines
# of remarks.
PROTO Lamp [
  field SFColor tint 1 0.5 0
] {
  PointLight { color IS tint }
}
DEF Top Group {
  children [
    Lamp { tint 0 0 1 }
    USE Other
  ]
}
ROUTE A.b TO C.d
"""


def names(symbols):
    return [(symbol.name, names(symbol.children)) if symbol.children else symbol.name for symbol in symbols]


def test_the_outline_is_nested_as_the_text():
    document = Document(WORLD)
    symbols = document.ask(outline.document_symbols)
    assert names(symbols) == [("Lamp", ["tint", "PointLight"]), ("Top", ["Lamp", "USE Other"]), "ROUTE A.b TO C.d"]
    assert (symbols[1].detail, document.text_at(symbols[1].selection_range)) == ("Group", "Top")
    flat = Document(WORLD, has_nested_symbols=False).ask(outline.document_symbols)
    assert [(symbol.name, symbol.container_name) for symbol in flat[:2]] == [("Lamp", None), ("tint", "Lamp")]


def test_a_long_outline_keeps_its_outermost_entries(monkeypatch):
    monkeypatch.setattr(outline, "MOST_SYMBOLS", 4)
    assert names(Document(WORLD).ask(outline.document_symbols)) == [("Lamp", ["tint"]), "Top", "ROUTE A.b TO C.d"]


def test_folds_leave_the_closing_mark_in_view():
    folds = [(fold.start_line + 1, fold.end_line + 1) for fold in Document(WORLD).ask(outline.folding_ranges)]
    assert folds == [(2, 3), (4, 5), (6, 7), (9, 13), (10, 12)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (WORLD, {"1 0.5 0": (1, 0.5, 0), "0 0 1": (0, 0, 1)}),
        (
            "Background { skyColor [ 0 0 .5, 1 1 1 ] skyAngle [ 0.1 0.2 0.3 ] }",
            {"0 0 .5": (0, 0, 0.5), "1 1 1": (1, 1, 1)},
        ),
        (f"{VRML1}Material {{ diffuseColor 1 0 0 }}", {"1 0 0": (1, 0, 0)}),
        ("Material { diffuseColor 255 0 0 emissiveColor 1 # red\n 0 0 specularColor 1 0 } Box { size 1 1 1 }", {}),
    ],
)
def test_swatches(text, expected):
    document = Document(text)
    found = {
        document.text_at(swatch.range): (swatch.color.red, swatch.color.green, swatch.color.blue)
        for swatch in document.ask(swatches)
    }
    assert found == expected


def test_a_picked_colour_is_written_as_three_short_numbers():
    document = Document("")
    params = types.ColorPresentationParams(
        document.id, types.Color(1.0, 128 / 255, 0.0, 1.0), document.buffer.range(0, 0)
    )
    assert [presentation.text_edit.new_text for presentation in presentations(params)] == ["1 0.502 0"]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("sample", ["door.wrl", "room.wrl"])
def test_formatting_gives_what_print_gives(sample, line_end):
    printed = vrml("print", SAMPLES / sample).stdout.replace("\n", line_end)
    document = Document(printed.replace("Transform {", "Transform   {"))
    assert applied(document.buffer, document.ask(formatting)) == printed
    assert Document(printed).ask(formatting) == []


def test_formatting_keeps_the_drafts_spellings_and_leaves_a_syntax_error_alone():
    document = Document("#VRML Draft #2 V2.0 utf8\nCube   { width 1 }")
    assert "Cube { width 1 }" in applied(document.buffer, document.ask(formatting))
    assert Document("Group   { children [").ask(formatting) == []


def actions_for(text, path="/nowhere/a.wrl", fix_all=False):
    document = Document(text, path)
    diagnostics = [] if fix_all else validate(path, text=document.buffer.text)[:1]
    found = code_actions(document.workspace, document.buffer, diagnostics, fix_all)
    return {action.title: document.after(action.edit) for action in found}


@pytest.mark.parametrize(
    ("text", "title", "result"),
    [
        ("Transform { translaton 1 2 3 }", "Change to 'translation'", "Transform { translation 1 2 3 }"),
        ("DEF Door Group { } USE Dor", "Change to 'Door'", "DEF Door Group { } USE Door"),
        ("DEF a.b Group { } USE a.b", "Rename to 'a_b'", "DEF a_b Group { } USE a_b"),
        (
            "  Transform { rotation 0 0 0 1 }",
            "Ignore zero-axis here",
            "  # vrml: ignore[zero-axis]\n  Transform { rotation 0 0 0 1 }",
        ),
    ],
)
def test_a_quick_fix_takes_its_diagnostic_away(text, title, result):
    assert actions_for(text)[title] == {"a.wrl": result}
    assert validate(text=VRML97 + result) == []


@pytest.mark.parametrize(
    ("text", "suggestion"),
    [
        ("DEF Door Group { } USE Dor", "Door"),
        ("Trnsfrm { }", "Transform"),
        ("Transform { trnsltion 1 2 3 }", "translation"),
        ("DEF T TimeSensor { } ROUTE T.cyclTime TO T.startTime", "cycleTime"),
    ],
)
def test_a_misspelt_word_has_a_suggestion_and_a_hint_that_names_it(text, suggestion):
    diagnostic = validate(text=VRML97 + text)[0]
    assert diagnostic.suggestion == suggestion
    assert diagnostic.hint == f"did you mean '{suggestion}'?"
    assert f"Change to '{suggestion}'" in actions_for(text)


def test_a_suggestion_is_written_whole_though_its_hint_cuts_it_short():
    name = "Door" * 21
    changed = actions_for(f"DEF {name} Group {{ }} USE {name}x")
    assert {"a.wrl": f"DEF {name} Group {{ }} USE {name}"} in changed.values()


def test_no_ignore_comment_is_put_into_a_script():
    assert actions_for('Script { url "javascript:\n function ( {\n" }') == {}


@pytest.mark.parametrize("fix_all", [False, True])
def test_the_links_of_other_files_follow_a_mended_name(tmp_path, fix_all):
    write_world(tmp_path / "b.wrl", 'Anchor { url "a.wrl#Cam.1" }')
    path = write_world(tmp_path / "a.wrl", "")
    texts = next(iter(actions_for("DEF Cam.1 Viewpoint { jump true }", path, fix_all).values()))
    own = f"DEF Cam_1 Viewpoint {{ jump {'TRUE' if fix_all else 'true'} }}"
    assert texts == {"a.wrl": own, "b.wrl": 'Anchor { url "a.wrl#Cam_1" }'}
