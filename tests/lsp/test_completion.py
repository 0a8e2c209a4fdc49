import pytest
from lsprotocol import types

from tests.lsp.editor import Document, applied
from tests.support import VRML1, VRML97
from vrmltool.lsp.buffers import Buffer
from vrmltool.lsp.completion import MOST_OFFERS, complete

GEOMETRY = "Box Cone Cylinder ElevationGrid Extrusion IndexedFaceSet IndexedLineSet PointSet Sphere Text"
LAMP = "PROTO Lamp [ field SFColor tint 1 1 1 exposedField SFFloat power 1 eventIn SFBool set_on eventOut SFTime lit ]"
WIRED = "DEF Clock TimeSensor { } DEF Path PositionInterpolator { } DEF Mover Transform { } DEF Note WorldInfo { }\n"
SCRIPT = 'DEF Code Script { url "javascript: { [ #" eventIn SFVec3f where eventOut SFBool done field SFInt32 n 0 }\n'
DRAFT = "#VRML Draft #2 V2.0 utf8\n"


def completion(text, **options):
    document = Document(text)
    return complete(document.buffer, document.position, **options)


def labels(text):
    return [item.label for item in completion(text).items]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Shape { geometry ‸", f"DEF USE {GEOMETRY} NULL"),
        ("Shape { geometry DEF Ball Sp‸ }", GEOMETRY),
        ("Shape { appearance Appearance { texture ‸", "DEF USE ImageTexture MovieTexture PixelTexture NULL"),
        ("Sound { source ‸", "DEF USE AudioClip MovieTexture NULL"),
        ("Shape { geometry Cone { ‸", "bottomRadius height side bottom ROUTE PROTO EXTERNPROTO"),
        ("Cone { height 2 # side\n ‸ bottom TRUE }", "bottomRadius side ROUTE PROTO EXTERNPROTO"),
        ("Shape { geometry Box { size 1 1 1 } app‸", "appearance ROUTE PROTO EXTERNPROTO"),
        ("Cone { side ‸", "TRUE FALSE"),
        ("Fog { fogType ‸", '"LINEAR" "EXPONENTIAL"'),
        ('FontStyle { justify [ "END" "‸" ] }', "FIRST BEGIN MIDDLE END"),
        ('NavigationInfo { type "W‸', "ANY WALK EXAMINE FLY NONE"),
        ("Sphere { radius ‸", "1"),
        # Names, nearest first: only those that fit, that are finished, and that are in this scope.
        ("DEF A Group { } DEF M Material { } DEF B Shape { } DEF C Group { children [ USE ‸", "B A"),
        ("Shape { appearance Appearance { material DEF M Material { } } } Appearance { material USE ‸", "M"),
        ("DEF Out Group { } PROTO P [ ] { DEF In Group { } Group { children USE ‸", "In"),
        ("DEF Out Group { } PROTO P [ ] { DEF In Group { } } USE ‸ DEF Later Group { }", "Out"),
        ('DEF Real Group { } # DEF Remark Group { }\nWorldInfo { title "DEF Text Group {" } USE ‸', "Real"),
        ("DEF Me Group { children Script { field SFNode me USE ‸", "Me"),
        ("DEF Größe Group { } USE grö‸", "Größe"),
        # PROTOs
        (f"{LAMP} {{ Group {{ }} }} Lamp {{ ‸", "tint power ROUTE PROTO EXTERNPROTO"),
        ('EXTERNPROTO Far [ field SFBool lit ] "far.wrl" Far { lit ‸', "TRUE FALSE"),
        (f"{LAMP} {{ PointLight {{ color IS ‸", "tint"),
        (f"{LAMP} {{ PointLight {{ set_on IS ‸", "set_on"),
        (f"{LAMP} {{ Sphere {{ radius IS ‸", ""),  # A field cannot be joined to an exposedField.
        (f"{LAMP} {{ Script {{ eventOut SFTime t IS ‸", "lit"),
        (f"{LAMP} {{ PointLight {{ on ‸", "TRUE FALSE IS"),
        (f"{LAMP} {{ Group {{ }} }} Lamp {{ ‸ power IS tint }}", "tint ROUTE PROTO EXTERNPROTO"),
        ("PROTO P [ ‸", "field exposedField eventIn eventOut"),
        ("PROTO P [ field SFBool a TRUE ‸ ] { }", "field exposedField eventIn eventOut"),
        ("PROTO P [ field SFBool a ‸", "TRUE FALSE"),
        ("EXTERNPROTO P [ field SFBool a ‸", "field exposedField eventIn eventOut"),
        ("PROTO P [ field SFNode a Sphere { ‸", "radius ROUTE PROTO EXTERNPROTO"),
        # ROUTEs
        (f"{WIRED}ROUTE ‸", "Mover Path Clock"),
        (f"{WIRED}ROUTE Path.‸", "key_changed keyValue_changed value_changed"),
        (f"{WIRED}ROUTE Path.value_changed ‸", "TO"),
        (f"{WIRED}ROUTE Clock.fraction_changed TO ‸", "Path"),
        (f"{WIRED}{SCRIPT}ROUTE Path.value_changed TO ‸", "Code Mover"),
        (f"{WIRED}ROUTE Path.value_changed TO Mover.set‸", "set_center set_scale set_translation"),
        (f"{WIRED}{SCRIPT}ROUTE Code.done TO Clock . ‸", "set_enabled set_loop"),
        (f"{LAMP} {{ Group {{ }} }} DEF L Lamp {{ }} ROUTE L.‸", "power_changed lit"),
        # The other dialects
        (f"{VRML1}Separator {{ ShapeHints {{ faceType ‸", "CONVEX UNKNOWN_FACE_TYPE"),
        (f"{VRML1}Separator {{ Cone {{ parts (SIDES | ‸", "ALL SIDES BOTTOM"),
        (f"{VRML1}Separator {{ Cube {{ width 1 ‸", "height depth"),
        (f"{VRML1}Separator {{ DEF Red Material {{ }} USE ‸", "Red"),
        (f"{DRAFT}DEF T ClickSensor {{ enabled ‸", "TRUE FALSE"),
        # Nothing can be offered.
        ("DEF ‸", ""),
        ("# a remark ‸", ""),
        ('WorldInfo { title "a ‸', ""),
        ("Transform { translation 1 2 ‸", ""),
        ("Transform { translation 1 2 3.‸", ""),
        ("Coordinate { point [ 1 2 3, ‸", ""),
        ("Unheard { ‸", ""),
    ],
)
def test_what_is_offered(text, expected):
    assert sorted(labels(text)) == sorted(expected.split())
    if "USE " in text.rpartition("{")[2] or text.endswith("ROUTE ‸"):
        assert labels(text) == expected.split()


@pytest.mark.parametrize("text", ["‸", "Transform { children [ Group { } ‸", "Group { children ‸", "} ] Group { } Tr‸"])
def test_only_children_nodes_stand_among_children(text):
    offered = set(labels(text))
    assert {"Transform", "Shape", "TimeSensor", "DEF", "USE"} <= offered
    assert not {"Box", "Material", "Separator", "translation"} & offered


def test_a_proto_stands_where_its_first_node_may():
    protos = "PROTO Ball [ ] { DEF B Sphere { } } PROTO Pair [ ] { Ball { } } PROTO Toy [ ] { Group { } } "
    assert {"Ball", "Pair", "Toy"} & {*labels(f"{protos}Shape {{ geometry ‸")} == {"Ball", "Pair"}
    assert {"Ball", "Pair", "Toy"} & {*labels(f"{protos}‸")} == {"Toy"}


def test_a_proto_is_not_offered_outside_its_scope_or_inside_itself():
    assert "Inner" not in labels("PROTO Outer [ ] { PROTO Inner [ ] { Group { } } Inner { } } ‸")
    assert {"Inner", "Outer"} & {*labels("PROTO Outer [ ] { PROTO Inner [ ] { Group { } } ‸")} == {"Inner"}


def test_a_vrml1_group_takes_fields_and_nodes():
    offered = set(labels(f"{VRML1}Separator {{ ‸"))
    assert {"renderCulling", "Cube", "DEF"} <= offered
    assert not {"children", "Box", "ROUTE"} & offered


def test_a_declaration_takes_a_field_type():
    assert {"SFVec3f", "MFNode"} <= set(labels("Script { eventIn ‸"))
    assert "exposedField" not in labels("Script { ‸")


def test_the_header_and_the_codes_of_an_ignore_comment():
    assert [offer.label for offer in complete(Buffer("", "#V"), types.Position(0, 2)).items] == [
        VRML97.strip(),
        VRML1.strip(),
    ]
    assert "bad-index" in labels("# vrml: ignore[degrees, bad-‸")


@pytest.mark.parametrize(
    ("text", "label", "result"),
    [
        ("Shape { geometry Sph‸ }", "Sphere", "Shape { geometry Sphere { $0 } }"),
        ("Shape { geometry Sph‸ { } }", "Sphere", "Shape { geometry Sphere { } }"),
        ('Fog { fogType "EX‸" }', "EXPONENTIAL", 'Fog { fogType "EXPONENTIAL" }'),
        ("DEF 😀 TimeSensor { } ROUTE 😀.fr‸", "fraction_changed", "DEF 😀 TimeSensor { } ROUTE 😀.fraction_changed"),
        ("PROTO A$b [ ] { Group { } } A‸", "A$b", "PROTO A$b [ ] { Group { } } A\\$b { $0 }"),
    ],
)
def test_an_offer_replaces_what_has_been_typed_of_it(text, label, result):
    [item] = (offer for offer in completion(text, snippets=True).items if offer.label == label)
    assert applied(Document(text).buffer, [item.text_edit]) == VRML97 + result


def test_a_field_comes_with_its_type_default_and_range():
    [item] = (offer for offer in completion("Material { ‸").items if offer.label == "shininess")
    assert (item.detail, item.documentation) == (
        "exposedField SFFloat shininess 0.2",
        "It is at least 0 and at most 1.",
    )


def test_a_long_list_is_cut_and_narrowed_by_what_is_typed():
    many = "".join(f"DEF Part{number} Group {{ }}\n" for number in range(1000))
    offered = completion(f"{many}USE ‸")
    assert (len(offered.items), offered.is_incomplete, offered.items[0].label) == (MOST_OFFERS, True, "Part999")
    assert labels(f"{many}USE part12‸")[-1] == "Part12"
