import gzip

import pytest

from tests.support import load, vrml
from vrmltool.common.diagnostics import Sink, WorldError
from vrmltool.common.limits import Limits
from vrmltool.common.source import Source
from vrmltool.files.options import ReadOptions
from vrmltool.language.syntax import tree
from vrmltool.language.syntax.printing.printer import format_document
from vrmltool.language.syntax.reading import parse_file, read_document
from vrmltool.tools.lint.run import validate


def wrapped(scene, prolog="", version="3.3"):
    return f"{prolog}<X3D profile='Full' version='{version}'><Scene>\n{scene}\n</Scene></X3D>"


def read(text, limits=None):
    sink = Sink()
    return parse_file(Source("a.x3d", text), sink, limits or Limits()), sink.diagnostics


def classic(scene, codes=(), **options):
    """The scene as the classic encoding spells it, on one line."""
    document, diagnostics = read(wrapped(scene, **options))
    assert [diagnostic.code for diagnostic in diagnostics] == list(codes)
    return " ".join(format_document(document, Limits()).partition("PROFILE Full")[2].split())


def strings(document):
    return [item.value for item in tree.walk(document.items) if isinstance(item, tree.String)]


def position_of(word, text):
    before = text[: text.index(word)]
    return before.count("\n") + 1, len(before.rpartition("\n")[2]) + 1


def positions(text, code):
    return [(found.location.line, found.location.column) for found in validate(text=text) if found.code == code]


@pytest.mark.parametrize(
    ("scene", "expected"),
    [
        ("<Shape DEF='A' class='x' id='y' style='z'><Box/></Shape>", "DEF A Shape { geometry Box { } }"),
        ("<FontStyle style='BOLD' horizontal='false' size=''/>", 'FontStyle { style "BOLD" horizontal FALSE }'),
        ("<Coordinate point='1 2 3,&#10;4 5 6'/>", "Coordinate { point [ 1 2 3, 4 5 6 ] }"),
        ("<Sphere radius='&#50;'/>", "Sphere { radius 2 }"),
        ("<Collision><Shape containerField='proxy'/></Collision>", "Collision { proxy Shape { } }"),
        ("<IMPORT inlineDEF='I' importedDEF='A' AS='B'/><EXPORT localDEF='C'/>", "IMPORT I.A AS B EXPORT C"),
        ("<IMPORT inlineDEF='I' exportedDEF='A'/>", "IMPORT I.A"),
        (
            "<Group><ROUTE fromNode='A' fromField='b' toNode='C' toField='d'/><Shape/></Group>",
            "Group { children [ Shape { } ] ROUTE A.b TO C.d }",
        ),
        (
            "<ExternProtoDeclare name='E' url='\"e.x3d\"'><field name='s' type='SFString' accessType='inputOutput'/>"
            "</ExternProtoDeclare><ProtoInstance name='E'><fieldValue name='s' value='1 2'/></ProtoInstance>",
            'EXTERNPROTO E [ inputOutput SFString s ] [ "e.x3d" ] E { s "1 2" }',
        ),
        (
            "<Script><field name='r' type='SFRotation' accessType='initializeOnly'/>"
            "<field name='n' type='MFNode' accessType='initializeOnly'><Group/></field></Script>",
            "Script { initializeOnly SFRotation r 0 0 1 0 initializeOnly MFNode n [ Group { } ] }",
        ),
        (
            "<Script url='\"a.js\"'> <![CDATA[ecmascript: a < b]]> </Script>",
            'Script { url [ "a.js", "ecmascript: a < b" ] }',
        ),
        ("<Script>a &lt; b</Script>", 'Script { url [ "ecmascript:a < b" ] }'),
        ("<!-- one\n two --><Group/>", "# one # two Group { }"),
    ],
)
def test_xml_gives_the_tree_of_the_classic_encoding(scene, expected):
    assert classic(scene) == expected


def test_is_replaces_a_value_unless_it_only_passes_events():
    text = classic("""<ProtoDeclare name='P'><ProtoInterface>
        <field name='on' type='SFBool' accessType='inputOnly'/><field name='t' type='SFTime' accessType='inputOutput'/>
        </ProtoInterface><ProtoBody><TimeSensor enabled='false' startTime='3'><IS>
        <connect nodeField='enabled' protoField='on'/><connect nodeField='startTime' protoField='t'/>
        </IS></TimeSensor></ProtoBody></ProtoDeclare>""")
    assert text.endswith("{ TimeSensor { enabled FALSE enabled IS on startTime IS t } }")


def test_an_instance_without_containerfield_goes_where_its_first_node_would():
    text = classic("""<ProtoDeclare name='P'><ProtoBody><Material/></ProtoBody></ProtoDeclare>
        <Appearance><ProtoInstance name='P'/></Appearance>""")
    assert text.endswith("Appearance { material P { } }")


@pytest.mark.parametrize(("version", "field"), [("3.3", "metadata"), ("4.0", "value")])
def test_the_default_field_of_metadata_follows_the_version(version, field):
    text = classic("<Group><MetadataSet><MetadataFloat/></MetadataSet></Group>", version=version)
    assert text.startswith(f"Group {{ metadata MetadataSet {{ {field} ")


def test_a_def_stays_before_its_use_when_fields_interleave():
    text = classic("<Collision><Group/><Shape DEF='A' containerField='proxy'/><Shape USE='A'/></Collision>")
    assert text == "Collision { children [ Group { } DEF A Shape { } ] proxy USE A }"


@pytest.mark.parametrize(
    ("element", "expected", "is_reported"),
    [
        (r"""<Text string='"a \"b\"", "c\\d" ""'/>""", ['a "b"', "c\\d", ""], False),
        ('<Text string="&quot;a&#10;b&quot;\n&quot;c\nd&quot;"/>', ["a\nb", "c d"], False),
        (r"""<WorldInfo title='"C:\dos" &#x263A;'/>""", ['"C:\\dos" \u263a'], False),
        ("<Text string='two words'/>", ["two words"], True),
        ("""<Text string="'a' 'it's'"/>""", ["a", "it's"], True),
        ("""<Text string='"say "hi" now" "open'/>""", ['say "hi" now', "open"], True),
        ("""<Text string='[ "a", "b" ]'/>""", ["a", "b"], True),
        ("<FontStyle justify='MIDDLE END'/>", ["MIDDLE", "END"], True),
        ("""<FontStyle style='"BOLD"'/>""", ["BOLD"], True),
    ],
)
def test_strings(element, expected, is_reported):
    document, diagnostics = read(wrapped(element))
    assert strings(document) == expected
    assert [diagnostic.code for diagnostic in diagnostics] == ["string-quotes"] * is_reported


def test_the_head():
    document, diagnostics = read("""<x:X3D xmlns:x='urn:x' version='4.1' profile='Core'><x:head>
        <x:component name='NURBS' level='2'/><x:unit category='length' name='cm' conversionFactor='0.01'/>
        <x:meta name='title' content='A &amp; B'/></x:head><x:Scene><x:Group/></x:Scene></x:X3D>""")
    head = document.x3d
    assert (head.version, head.profile.name, head.components[0].level, head.units[0].factor) == (
        (4, 1),
        "Core",
        2,
        0.01,
    )
    assert (head.meta[0].content, document.items[0].type, diagnostics) == ("A & B", "Group", [])


@pytest.mark.parametrize(
    ("scene", "marked"),
    [
        ("<Group>stray</Group>", "stray"),
        ("<Group DEF='A'/><Group USE='A' bboxSize='1 1 1'/>", "bboxSize"),
        ("<ROUTE fromNode='A' fromField='b' toNode='C' toField='d' odd='1'/>", "odd"),
        ("<ROUTE fromNode='A'/>", "ROUTE"),
        ("<Group><connect/></Group>", "connect"),
        ("<ProtoDeclare name='P'><Group/></ProtoDeclare>", "Group"),
        ("<Script><field name='a' type='SFBool' accessType='sometimes'/></Script>", "sometimes"),
    ],
)
def test_what_has_no_place_is_reported_where_it_stands(scene, marked):
    text = wrapped(scene)
    (found,) = read(text)[1]
    assert (found.code, found.location.line, found.location.column) == ("xml", *position_of(marked, text))


def test_a_fault_in_a_long_list_has_its_line_and_column_after_other_letters():
    points = "0 0 0,\n" * 500
    text = wrapped(f"<!-- é漢 --><Shape><PointSet><Coordinate point='{points} 1 1e99 1'/></PointSet><Odd/></Shape>")
    assert positions(text, "bad-number") == [position_of("1e99", text)]
    assert read(text)[0].items[0].items[1].start == text.index("<Odd")


@pytest.mark.parametrize("line", ['<![CDATA[ "\\\\" < b; @ ]]>', '"\\\\" &lt; b; @'])
def test_a_fault_in_a_script_has_its_line_and_column(line):
    text = wrapped(f"<Script>\n ecmascript:\n var b;\n {line}</Script>")
    assert positions(text.replace("\n", "\r\n"), "script-syntax") == [position_of("@", text)]


@pytest.mark.parametrize(
    ("scene", "line", "cause"),
    [
        ("<Group>\n<Shape>\n</Group>", 4, "'Shape' of line 3 is not closed"),
        ("<Text string='a < b'/>", 2, "this character cannot stand here"),
        ("<Box size='1' size='2'/>", 2, "duplicate attribute"),
    ],
)
def test_ill_formed_xml_is_refused_with_its_line(scene, line, cause):
    with pytest.raises(WorldError) as raised:
        read(wrapped(scene))
    assert cause in raised.value.diagnostic.message
    assert raised.value.diagnostic.location.line == line


def test_an_internal_entity_is_expanded():
    prolog = '<!DOCTYPE X3D [ <!ENTITY one "1"> <!ENTITY size "&one; 2 3"> ]>'
    assert classic("<Box size='&size;'/>", prolog=prolog) == "Box { size 1 2 3 }"


def test_no_dtd_or_external_entity_is_read(tmp_path):
    (tmp_path / "a.dtd").write_text('<!ENTITY inner "secret">')
    (tmp_path / "a.txt").write_text("secret")
    prolog = f'<!DOCTYPE X3D SYSTEM "{tmp_path / "a.dtd"}" [ <!ENTITY outer SYSTEM "{tmp_path / "a.txt"}"> ]>'
    document, diagnostics = read(wrapped("<WorldInfo title='a&inner;'/><Script>b&outer;</Script>", prolog))
    assert strings(document) == ["a", "ecmascript:b"]
    assert [(diagnostic.code, diagnostic.lost) for diagnostic in diagnostics] == [("xml", True)] * 2


def test_entities_are_bounded():
    entities = "".join(f'<!ENTITY e{level} "{f"&e{level - 1};" * 10}">' for level in range(1, 12))
    with pytest.raises(WorldError) as raised:
        read(wrapped("<WorldInfo title='&e11;'/>", f'<!DOCTYPE X3D [ <!ENTITY e0 "a"> {entities} ]>'))
    assert raised.value.diagnostic.code == "limit"


def test_depth_is_limited():
    assert read(wrapped("<Group>" * 3000 + "</Group>" * 3000))[1] == []
    with pytest.raises(WorldError, match="depth"):
        read(wrapped("<Group>" * 3001 + "</Group>" * 3001))


@pytest.mark.parametrize("encoding", ["UTF-8", "UTF-8-SIG", "UTF-16", "ISO-8859-2", "KOI8-R"])
def test_the_encoding_is_the_declared_one(encoding, tmp_path):
    title = "Ж" if encoding == "KOI8-R" else "Łódź"
    prolog = f"<?xml version='1.0' encoding='{encoding.removesuffix('-SIG')}'?>\r\n"
    path = tmp_path / "a.x3dz"
    path.write_bytes(gzip.compress(wrapped(f"<WorldInfo title='{title}'/>", prolog).encode(encoding)))
    sink = Sink()
    assert strings(read_document(path, sink, ReadOptions())) == [title]
    assert sink.diagnostics == []


def test_a_name_stays_one_word():
    text = classic(
        """<ProtoDeclare name='a b'><ProtoInterface><field name='2.x' type='SFBool' accessType='inputOutput'/>
        </ProtoInterface></ProtoDeclare><ProtoInstance name='a b'><fieldValue name='2.x' value='true'/></ProtoInstance>
        <Group USE='} Script {'/>""",
        codes=["illegal-name"] * 5,
    )
    assert text.endswith("a_x0020_b { _x0032__x002E_x TRUE } USE _x007D__x0020_Script_x0020__x007B_")


def test_an_upgrade_keeps_comments_and_respells_names(tmp_path):
    path = tmp_path / "a.x3d"
    path.write_text(
        wrapped("""<!-- The clock --><TimeSensor DEF='1 a.b'/><ScalarInterpolator DEF='c{' key='0' keyValue='1'/>
        <ROUTE fromNode='1 a.b' fromField='fraction_changed' toNode='c{' toField='set_fraction'/>""")
    )
    upgraded = vrml("upgrade", path).stdout
    assert "# The clock\n" in upgraded
    world = load(upgraded)
    assert (world.sink.diagnostics, len(world.scene.routes)) == ([], 1)
