"""The X3D writer. Expected names and defaults are those of ISO/IEC 19775-1:2013 and its schema."""

import gzip
import io
from xml.etree import ElementTree

import pytest

import vrmltool
from tests.support import VRML1, vrml, with_header, write_world


def parsed(data):
    parser = ElementTree.XMLParser(target=ElementTree.TreeBuilder(insert_comments=True))
    return ElementTree.fromstring(data, parser).find("Scene")


def exported(text):
    return vrml("export", "-", "-o", "-", "--format", "x3d", stdin=with_header(text).encode())


def scene(text):
    return parsed(exported(text).stdout_bytes)


def attributes(top, tag):
    return [each.attrib for each in top.iter(tag)]


def comments(top):
    return [each.text.strip() for each in top.iter(ElementTree.Comment)]


def test_fields_become_attributes_and_nodes_name_their_field_where_it_is_not_the_usual_one():
    top = scene("""
        Collision { proxy DEF P Shape { geometry Cone { side FALSE height 0.50 } } children USE P }
        Sound { source DEF M MovieTexture { url [ "a.mpg" "b.mpg" ] } }
        Shape { appearance Appearance { texture USE M } }""")
    assert attributes(top.find("Collision"), "Shape") == [{"DEF": "P", "containerField": "proxy"}, {"USE": "P"}]
    assert attributes(top, "Cone") == [{"side": "false", "height": "0.5"}]
    assert attributes(top, "MovieTexture") == [
        {"DEF": "M", "containerField": "source", "url": '"a.mpg" "b.mpg"'},
        {"USE": "M", "containerField": "texture"},
    ]


def test_vrml1_is_upgraded_first():
    top = scene(VRML1 + "Separator { Material { diffuseColor 1 0 0 } DEF Ball Sphere { radius 2 } }")
    assert attributes(top, "Sphere") == [{"radius": "2"}]
    assert attributes(top, "Material") == [{"diffuseColor": "1 0 0"}]


def test_renamed_fields_are_renamed_in_values_connections_routes_and_scripts():
    ran = exported("""
        PROTO Far [ exposedField MFNode levels [ ] eventIn SFBool solid ] {
          LOD { level IS levels } Collision { set_collide IS solid } }
        DEF S Switch { choice Group { } } DEF L LOD { } DEF C Collision { collide FALSE }
        DEF Code Script { field SFNode s USE S eventOut SFBool on
          url "vrmlscript: function initialize() { s.set_choice = s.choice; print('s.choice'); }" }
        ROUTE S.choice_changed TO L.level ROUTE Code.on TO C.collide""")
    top = parsed(ran.stdout_bytes)
    assert [each["nodeField"] for each in attributes(top, "connect")] == ["children", "set_enabled"]
    assert top.find("Switch/Group").attrib == {} and top.find("Collision").get("enabled") == "false"
    assert [(each["fromField"], each["toField"]) for each in attributes(top, "ROUTE")] == [
        ("children_changed", "set_children"),
        ("on", "set_enabled"),
    ]
    program = "function initialize() { s.set_children = s.children; print('s.choice'); }"
    assert f"ecmascript:/* vrmlscript */ {program}" in ran.stdout
    assert not ran.stderr


def test_a_script_that_may_use_a_renamed_field_or_is_java_is_reported():
    text = 'DEF G Group { children Switch { } } Script { field SFNode g USE G url "javascript: g.children[0].choice" }'
    assert "'choice'" in exported(text).stderr
    text = """DEF W Switch { } Script { field SFNode w USE W url "javascript: w['choice']" }"""
    assert "'choice'" in exported(text).stderr
    assert "old name" in exported('Script { field SFInt32 n$ 1 url "javascript: this.n$ = 2" }').stderr
    assert "Java" in exported('Script { url "Lamp.class" }').stderr


def test_defaults_that_x3d_changed_are_written_out():
    top = scene("NavigationInfo { } SpotLight { } SpotLight { cutOffAngle 1.5708 beamWidth 1 } CylinderSensor { }")
    assert attributes(top, "NavigationInfo") == [{"type": '"WALK" "ANY"'}]
    assert attributes(top, "SpotLight") == [
        {"beamWidth": "1.570796", "cutOffAngle": "0.785398"},
        {"beamWidth": "1", "cutOffAngle": "1.570796"},
    ]
    assert attributes(top, "CylinderSensor") == [{"diskAngle": "0.262"}]


def test_numbers_are_spelt_as_the_schema_wants_them():
    ran = exported("""Transform { rotation 0 3 4 2 bboxSize 1 0 1 children Shape {
        appearance Appearance { material Material { emissiveColor 0.00005 +.5 001 diffuseColor 2 0 0 } }
        geometry IndexedLineSet { coordIndex [ 0x10 010 -1 ] } } }""")
    top = parsed(ran.stdout_bytes)
    assert top.find("Transform").attrib == {"rotation": "0 0.6 0.8 2"}
    assert attributes(top, "Material") == [{"emissiveColor": "5.0e-05 0.5 1", "diffuseColor": "1 0 0"}]
    assert attributes(top, "IndexedLineSet") == [{"coordIndex": "16 10 -1"}]
    assert "only 0 to 1 in 'diffuseColor'" in ran.stderr


def test_a_long_list_keeps_its_numbers():
    top = scene(f"ScalarInterpolator {{ key [ {' '.join(map(str, range(100)))} ] }}")
    assert top[0].get("key").replace(",", " ").split() == [str(each) for each in range(100)]


def test_prototypes_and_their_instances():
    top = scene("""
        EXTERNPROTO Wood [ field SFFloat grain ] "urn:wood"
        PROTO Lamp [ field MFNode parts [ Group { } ] exposedField SFColor tint 1 0 0 eventOut SFTime hit ] {
          Group { children IS parts } TouchSensor { touchTime IS hit } }
        DEF A Lamp { parts [ ] tint 0 1 0 } USE A
        Shape { appearance Wood { grain 2 } }""")
    assert top.find("ExternProtoDeclare").attrib == {"name": "Wood", "url": '"urn:wood"'}
    assert attributes(top, "field") == [
        {"name": "grain", "type": "SFFloat", "accessType": "initializeOnly"},
        {"name": "parts", "type": "MFNode", "accessType": "initializeOnly"},
        {"name": "tint", "type": "SFColor", "accessType": "inputOutput", "value": "1 0 0"},
        {"name": "hit", "type": "SFTime", "accessType": "outputOnly"},
    ]
    assert top.find("ProtoDeclare/ProtoInterface/field/Group") is not None
    assert top.find(".//TouchSensor/IS/connect").attrib == {"nodeField": "touchTime", "protoField": "hit"}
    assert attributes(top, "ProtoInstance") == [
        {"DEF": "A", "name": "Lamp"},
        {"USE": "A", "name": "Lamp"},
        {"name": "Wood", "containerField": "appearance"},
    ]
    assert attributes(top, "fieldValue")[:2] == [{"name": "parts"}, {"name": "tint", "value": "0 1 0"}]


def test_an_instance_does_not_repeat_default_nodes():
    top = scene("PROTO P [ field SFNode part DEF D Group { } ] { Group { } } P { }")
    assert len(top.find("ProtoInstance")) == 0


def test_statements_leave_the_nodes_that_cannot_hold_them():
    top = scene("""DEF T TimeSensor { }
        Shape { PROTO Ball [ ] { Sphere { } } geometry Ball { } ROUTE T.isActive TO T.loop } Group { }""")
    assert [each.tag for each in top] == ["TimeSensor", "ProtoDeclare", "Shape", "Group", "ROUTE"]


def test_names_are_unique_ids_and_each_use_keeps_its_node():
    top = scene("""
        PROTO P [ ] { DEF A Group { } } PROTO P [ ] { DEF A_2 Group { } } P { }
        DEF A Viewpoint { } USE A DEF A TimeSensor { } USE A DEF a$b:é Group { } ROUTE A.isActive TO A.loop""")
    names = [each.get("DEF") for each in top.iter() if each.get("DEF")]
    assert len(set(names)) == 5 and names[-1] == "a_x0024_b_x003A_é"
    assert attributes(top, "Viewpoint") == [{"DEF": "A"}, {"USE": "A"}]
    timer = top.find("TimeSensor").get("DEF")
    assert attributes(top, "TimeSensor")[1] == {"USE": timer} and top.find("ROUTE").get("toNode") == timer
    assert [each["name"] for each in attributes(top, "ProtoDeclare")] == ["P", "P_2"]
    assert top.find("ProtoInstance").get("name") == "P_2"


def test_a_script_follows_the_new_name_of_its_field():
    top = scene('Script { field SFInt32 n$ 1 url "javascript: n$ = other.n$" }')
    assert top.find("Script/field").get("name") == "n_x0024_"
    assert "n_x0024_ = other.n$" in "".join(top.itertext())


def test_text_stays_text():
    ran = exported("""# --> <Box/> -- \x1b -
        WorldInfo { title "'/><Box/>&amp;\n\t\x01" info [ "say \\"C:\\\\\\"" "" ] }
        Script { url "javascript: a[b[0]]>1; '</Script>\x01'" } Script { url "javascript:\f1 < 2 && 3" }""")
    top = parsed(ran.stdout_bytes)
    assert top.find(".//Box") is None
    assert comments(top) == ["- -> <Box/> - - \\x1b -"]
    assert top.find("WorldInfo").attrib == {"title": "'/><Box/>&amp;\n\t\ufffd", "info": r'"say \"C:\\\"" ""'}
    first, second = top.findall("Script")
    assert first.get("url") == r'''"ecmascript: a[b[0]]>1; '</Script>\\u0001'"'''
    assert second.text.strip() == "ecmascript: 1 < 2 && 3"
    assert "control characters in 'title'" in ran.stderr


def test_every_comment_is_kept_in_order():
    top = scene("""#VRML V2.0 utf8 one
        # two
        PROTO P [ # three
          field SFFloat size 1 # four
        ] { Group { } # five
        }
        DEF I ScalarInterpolator { # six
          key [ 0 # seven
            1 ]
          # eight
        }
        Group { children [ # nine
          USE I # ten
        ] }
        ROUTE I.value_changed TO I.set_fraction # eleven
        # twelve""")
    assert " ".join(comments(top)) == "one two three size: four five six key: seven eight nine ten eleven twelve"


def test_what_cannot_be_written_stays_as_a_comment_and_is_a_loss():
    ran = exported("PROTO P [ ] { Kettle { spout 2 } Shape { } } P { } ROUTE A.b TO C.d")
    top = parsed(ran.stdout_bytes)
    assert ran.exit_code == 1 and {"Kettle { spout 2 }", "ROUTE A.b TO C.d"} <= {*comments(top)}
    assert top.find(".//ProtoBody")[0].tag == "Group"


def test_links_lead_from_the_new_place(tmp_path):
    (tmp_path / "wood.png").touch()
    world = write_world(
        tmp_path / "a.wrl",
        """DEF Up$ Viewpoint { } Anchor { url [ "#Up$" "a.wrl#Up$" ] }
        Shape { appearance Appearance { texture ImageTexture { url "wood.png" } } }""",
    )
    assert vrml("export", world, "-o", tmp_path / "out" / "b.x3d").exit_code == 0
    vrmltool.export(world, tmp_path / "path" / "b.x3d")
    vrmltool.export(vrmltool.load(world), tmp_path / "world" / "b.x3d")
    for folder in ("out", "path", "world"):
        top = parsed((tmp_path / folder / "b.x3d").read_bytes())
        assert top.find("Anchor").get("url") == '"#Up_x0024_" "b.x3d#Up_x0024_"'
        assert top.find(".//ImageTexture").get("url") == '"../wood.png"'


def test_python_writes_to_an_open_file(tmp_path):
    path = write_world(tmp_path / "a.wrl", 'WorldInfo { title "é" }')
    for world in (path, vrmltool.load(path)):
        vrmltool.export(world, file := io.StringIO(), format="x3d")
        assert attributes(parsed(file.getvalue().encode()), "WorldInfo") == [{"title": "é"}]


def test_options_for_running_are_refused_and_an_input_is_not_replaced(tmp_path):
    (tmp_path / "part.x3d").write_text("mine")
    world = write_world(tmp_path / "a.wrl", 'Inline { url "part.x3d" }')
    ran = vrml("export", world, "-o", tmp_path / "a.x3d", "--time", 2)
    assert ran.exit_code == 2 and "--time does not apply" in ran.stderr
    with pytest.raises(TypeError, match="unit does not apply"):
        vrmltool.export(world, tmp_path / "a.x3d", unit="mm")
    assert vrml("export", world, "-o", tmp_path / "part.x3d").exit_code == 2
    assert (tmp_path / "part.x3d").read_text() == "mine"


def test_a_folder_has_its_links_follow_and_its_files_come_along(tmp_path):
    old, new = tmp_path / "old", tmp_path / "new"
    write_world(
        old / "hall.wrl",
        """EXTERNPROTO Seat [ ] "parts/seats.wrz#Seat$" Inline { url "/parts/Room.WRL" }
        Anchor { url [ "parts/room.wrl#In$" "dead.wrl" "http://example.org/a.wrl" ] }
        Script { url "javascript: load('parts/room.wrl'); load(name + '.wrl')" }""",
    )
    write_world(old / "parts" / "room.wrl", 'DEF In$ Viewpoint { } Background { topUrl "../sky.png" }')
    (old / "parts" / "seats.wrz").write_bytes(gzip.compress(with_header("PROTO Seat$ [ ] { Group { } }").encode()))
    for name in ("sky.png", "parts/room.x3d", "dead.wrl"):
        (old / name).write_text("<html>")
    for _ in range(2):
        ran = vrml("export", old, "-o", new, "--format", "x3d", "--jobs", 1)
        assert ran.exit_code == 1 and "3 of 4 worlds exported" in ran.stderr and "url-not-moved" in ran.stderr
    names = {path.relative_to(new).as_posix() for path in new.rglob("[a-z]*.*")}
    assert names == {"hall.x3d", "parts/room.wrl.x3d", "parts/room.x3d", "parts/seats.x3d", "sky.png", "dead.wrl"}
    hall = parsed((new / "hall.x3d").read_bytes())
    assert hall.find("ExternProtoDeclare").get("url") == '"parts/seats.x3d#Seat_x0024_"'
    assert parsed((new / "parts" / "seats.x3d").read_bytes())[0].get("name") == "Seat_x0024_"
    assert hall.find("Inline").get("url") == '"parts/room.wrl.x3d"'
    assert hall.find("Anchor").get("url") == '"parts/room.wrl.x3d#In_x0024_" "dead.wrl" "http://example.org/a.wrl"'
    assert "load('parts/room.wrl.x3d')" in hall.find("Script").text

    (new / "hall.x3d").write_text("edited")
    (new / "sky.png").unlink()
    assert vrml("export", old, "-o", new, "--format", "x3d", "--jobs", 1).exit_code == 2
    assert (new / "hall.x3d").read_text() == "edited" and not (new / "sky.png").exists()
