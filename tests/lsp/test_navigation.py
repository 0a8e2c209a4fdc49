"""Hover, definitions, references and renaming."""

import gzip

import pytest
from lsprotocol import types

from tests.lsp.editor import Document
from tests.support import VRML1, VRML97, write_world
from vrmltool.common.diagnostics import CallError
from vrmltool.lsp.buffers import Buffer
from vrmltool.lsp.editing import prepare_rename, rename
from vrmltool.lsp.hover import hover
from vrmltool.lsp.navigation import definition, highlights, references

LIBRARY = (
    "PROTO Other [ ] { Group { } }\nPROTO Lamp [ exposedField SFFloat power 1 ] { PointLight { intensity IS power } }"
)
USER = 'EXTERNPROTO Light [ exposedField SFFloat power ] "lib.wrl#Lamp"\nDEF L Light { power 0 }\n'


@pytest.fixture
def folder(tmp_path):
    (tmp_path / ".git").mkdir()
    return tmp_path


def renamed(text, name="New", **options):
    document = Document(text, **options)
    return document.after(document.ask(rename, types.RenameParams, new_name=name))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Material { shin‸iness 1 }", "exposedField SFFloat shininess 0.2\n\nIt is at least 0 and at most 1."),
        ("Box { ‸size 1 1 1 }", "field SFVec3f size 2 2 2\n\nEach number is more than 0."),
        ('Fog { fogType‸ "LINEAR" }', 'exposedField SFString fogType "LINEAR"\n\nIt takes LINEAR, EXPONENTIAL.'),
        ("Shape { geo‸metry NULL }", "exposedField SFNode geometry NULL\n\nIt takes geometry nodes."),
        ("Sph‸ere { }", "Sphere {\n  field SFFloat radius 1\n}"),
        ("DEF T TimeSensor { } ROUTE T.cycleT‸ime TO T.startTime", "eventOut SFTime cycleTime"),
        ("DEF T TimeSensor { } ROUTE T.isActive TO T.set_lo‸op", "exposedField SFBool loop FALSE"),
        ("DEF A Group { }\nUSE ‸A", "DEF A Group\n\nIt is defined on line 2."),
        ("PROTO P [ field MFInt32 n [ 1\n 2 ] ] { } P { ‸n 3 }", "field MFInt32 n [ 1 2 ]\n\nIt is defined on line 2."),
        ("PROTO P [ eventIn SFBool go ] { } ‸P { }", "PROTO P [\n  eventIn SFBool go\n]\n\nIt is defined on line 2."),
        (f"{VRML1}Switch {{ which‸Child 0 }}", "SFLong whichChild -1"),
        (
            "#VRML Draft #2 V2.0 utf8\nTransform { scaleFac‸tor 1 1 1 }",
            "exposedField SFVec3f scale 1 1 1\n\nEach number is more than 0.",
        ),
        ("Box { size 1 ‸1 1 }", None),
        ("Group {  ‸  }", None),
    ],
)
def test_hover(text, expected):
    found = Document(text).ask(hover)
    assert (found and found.contents.value) == expected


def test_a_worlds_text_cannot_leave_the_code_block_of_a_hover():
    text = 'PROTO P [ field SFString ‸s "\n```\n![x](http://example.com/)" ] { }'
    fence, code, closing, *_ = Document(text, has_markdown=True).ask(hover).contents.value.split("\n")
    assert (fence, closing) == ("````vrml", "````")
    assert "![x]" in code


@pytest.mark.parametrize(
    ("text", "line", "word"),
    [
        ("DEF A Group { }\nDEF A Shape { }\nUSE ‸A\nDEF A Group { }", 3, "A"),
        ("DEF A Group { }\nPROTO P [ ] {\nDEF A Group { } }\nUSE ‸A", 2, "A"),
        ("DEF T TimeSensor { }\nROUTE T.time TO ‸T.startTime", 2, "T"),
        ("ROUTE ‸T.time TO T.startTime\nDEF # T\n T TimeSensor { }", 4, "T"),
        ("PROTO P [ ] { Group { } }\nPROTO Q [ ] {\nPROTO P [ ] { Group { } }\n‸P { } }", 4, "P"),
        ("PROTO P [\nfield SFFloat r 1 ] {\nSphere { radius IS ‸r } }", 3, "r"),
        ("DEF S Script {\neventOut SFTime done }\nROUTE S.do‸ne TO S.none", 3, "done"),
        ('DEF Hall Viewpoint { }\nAnchor { url "#Ha‸ll" }', 2, "Hall"),
        ("DEF A Group { }\nGroup { children [ USE ‸A", 2, "A"),
        (f"{VRML1}Separator {{\nDEF Red Material {{ }}\nUSE R‸ed }}", 3, "Red"),
    ],
)
def test_a_definition_in_the_same_file(text, line, word):
    document = Document(text)
    assert document.place(document.ask(definition)) == ("a.wrl", line, word)


@pytest.mark.parametrize("text", ["DEF A Group { } PROTO P [ ] { USE ‸A }", "USE ‸A DEF A Group { }", "Gr‸oup { }"])
def test_a_name_that_is_not_in_scope_has_no_definition(text):
    assert Document(text).ask(definition) is None


@pytest.mark.parametrize(
    ("text", "place"),
    [
        (USER.replace("L Light", "L Li‸ght"), ("lib.wrl", 3, "Lamp")),
        (USER.replace("lib.wrl#Lamp", "li‸b.wrl"), ("lib.wrl", 2, "Other")),
        (USER.replace("{ power", "{ po‸wer"), ("lib.wrl", 3, "power")),
        (USER.replace("lib.wrl", "absent.wrl").replace("L Light", "L Li‸ght"), ("a.wrl", 2, "Light")),
        ('Inline { url "li‸b.wrl" }', ("lib.wrl", 1, "")),
    ],
)
def test_a_definition_in_another_file(folder, text, place):
    write_world(folder / "lib.wrl", LIBRARY)
    document = Document(text, folder / "a.wrl")
    assert document.place(document.ask(definition)) == place


def test_the_unsaved_text_of_a_library_counts(folder):
    library = Buffer(write_world(folder / "lib.wrl", LIBRARY).as_uri(), f"{VRML97}\n\n{LIBRARY}", version=1)
    document = Document(USER.replace("L Light", "L Li‸ght"), folder / "a.wrl", [library])
    assert document.place(document.ask(definition)) == ("lib.wrl", 5, "Lamp")


def test_no_definition_lies_outside_the_root(tmp_path):
    write_world(tmp_path / "lib.wrl", LIBRARY)
    text, path = 'Inline { url "../li‸b.wrl" }', write_world(tmp_path / "site/a.wrl", "")
    assert Document(text, path).ask(definition) is None
    assert Document(text, path, folders=(tmp_path,)).ask(definition) is not None


def test_references_and_highlights(folder):
    write_world(folder / "b.wrl", 'Anchor { url "a.wrl#Hall" }')
    write_world(folder / "c.wrl", 'DEF Hall Viewpoint { } Anchor { url "#Hall" }')
    document = Document("DEF H‸all Viewpoint { }\nUSE Hall", write_world(folder / "a.wrl", ""))
    found = document.ask(references, types.ReferenceParams, context=types.ReferenceContext(False))
    assert [document.place(location) for location in found] == [("a.wrl", 3, "Hall"), ("b.wrl", 2, "Hall")]
    assert [highlight.range.start.line for highlight in document.ask(highlights)] == [1, 2]


@pytest.mark.parametrize(
    "text",
    [
        # In each of these, @ is the name that is renamed, and A is another that stays.
        "DEF A Group { } USE A DEF ‸@ Group { } USE @ PROTO P [ ] { DEF A Group { } USE A } USE @",
        "DEF A Group { } PROTO P [ field SFNode n DEF @ Group { } ] { Group { children USE ‸@ } } USE A",
        'DEF @ TimeSensor { } ROUTE ‸@.time TO @.startTime # A\nWorldInfo { title "A" }',
        "PROTO @ [ ] { Group { } } DEF A ‸@ { } PROTO Q [ ] { @ { } PROTO A [ ] { Group { } } A { } }",
        "PROTO P [ exposedField SFBool ‸@ TRUE ] { Fog { set_bind IS @ } } PROTO Q [field SFBool A TRUE] {P {@ IS A}}",
        "PROTO P [ exposedField SFBool @ TRUE ] { } DEF N P { ‸@ FALSE } ROUTE N.@_changed TO N.set_@ ROUTE N.@ TO N.@",
        'DEF ‸@ Viewpoint { } Anchor { url [ "#@" "other.wrl#A" ] } Script { url "javascript: go(\\"#x\\", \'#@\')" }',
        'DEF ‸@ Group { } Anchor { url "#A" }',
    ],
)
def test_renaming_respects_scopes(text):
    assert renamed(text.replace("@", "A")) == {"a.wrl": text.replace("@", "New").replace("‸", "")}


def test_renaming_a_proto_or_its_field_reaches_the_files_that_use_it(folder):
    write_world(folder / "deep/user.wrl", USER.replace("lib.wrl", "../lib.wrl"))
    write_world(folder / "other.wrl", USER.replace("#Lamp", "#Other"))
    texts = renamed(LIBRARY.replace("Lamp", "La‸mp"), path=write_world(folder / "lib.wrl", LIBRARY))
    assert texts == {
        "lib.wrl": LIBRARY.replace("Lamp", "New"),
        "user.wrl": USER.replace("lib.wrl#Lamp", "../lib.wrl#New"),
    }
    texts = renamed(LIBRARY.replace("IS power", "IS po‸wer"), path=folder / "lib.wrl")
    expected = USER.replace("lib.wrl", "../lib.wrl").replace("power", "New")
    assert texts == {"lib.wrl": LIBRARY.replace("power", "New"), "user.wrl": expected}


def test_renaming_is_refused_if_a_file_that_links_here_is_gzipped(folder):
    (folder / "user.wrl").write_bytes(gzip.compress((VRML97 + USER).encode()))
    with pytest.raises(CallError, match=r"user\.wrl has to change too"):
        renamed(LIBRARY.replace("Lamp", "La‸mp"), path=write_world(folder / "lib.wrl", LIBRARY))


@pytest.mark.parametrize(
    ("text", "name", "said"),
    [
        ("DEF ‸A Group { }", "a.b", "may not contain '.'"),
        ("DEF ‸A Group { }", "USE", "is a keyword"),
        ("DEF ‸A Group { }", "", "would not be read as a name"),
        (f"{VRML1}DEF ‸A Group {{ }}", "a[1]", "would not be read as a name"),
        ("DEF ‸A Group { } DEF B Group { } USE A", "B", "already a node named 'B'"),
        ("PROTO ‸P [ ] { Group { } }", "Box", "already a node type named 'Box'"),
        ("PROTO P [ exposedField SFBool on TRUE eventIn SFBool ‸go ] { }", "set_on", "already a field"),
        ("Script { eventIn SFBool ‸go }", "run", "a Script's program uses"),
        ('EXTERNPROTO P [ eventIn SFBool ‸go ] "p.wrl"', "run", "rename it there"),
    ],
)
def test_a_renaming_that_would_break_the_world_is_refused(text, name, said):
    with pytest.raises(CallError, match=said):
        renamed(text, name)


def test_only_the_authors_names_can_be_renamed():
    document = Document("DEF Do‸or Group { }")
    assert document.text_at(document.ask(prepare_rename)) == "Door"
    assert Document("DEF Door Gr‸oup { }").ask(prepare_rename) is None
