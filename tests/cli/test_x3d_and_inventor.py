"""What the commands do with X3D and Inventor files, in folders and by name."""

import gzip
import json
from pathlib import Path

import pytest

import vrmltool
from tests.support import vrml, write_world
from vrmltool.files.folders import worlds_under

BOX = "Shape { geometry Box { } }"
IV = "#Inventor V2.1 ascii\nSeparator { Cube { width 4 } }\n"


def xml(scene="<Shape><Box size='1 2 3'/></Shape>"):
    return f"<X3D profile='Immersive' version='3.3'><Scene>{scene}</Scene></X3D>\n"


def classic(scene=BOX):
    return f"#X3D V3.0 utf8\nPROFILE Immersive\n{scene}\n"


def put(files):
    for name, content in files.items():
        path = Path("in", name)
        if name.endswith(".wrl"):
            write_world(path, content)
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())


def names(folder):
    return {path.name for path in Path(folder).iterdir() if not path.name.startswith(".")}


def contents(folder):
    return {name: Path(folder, name).read_bytes() for name in names(folder)}


def info(path):
    return json.loads(vrml("info", path, "--format", "json").stdout)


def upgrade():
    ran = vrml("upgrade", "in", "-o", "out", "-j1")
    assert ran.exit_code == 0, ran.stderr
    return ran


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in").mkdir()


def test_a_folder_holds_all_but_the_twins_of_vrml_files():
    twins = ["A.X3D", "a.iv", "a.wrl.x3d", "b.x3dv", "c.x3d"]
    worlds = ["a.wrl", "b.wrz", "c.x3d.wrl", "d.iv", "d.x3dvz", "e.x3d.gz"]
    put(dict.fromkeys([*twins, *worlds], ""))
    assert [path.name for path in worlds_under(Path("in"))] == worlds


def test_an_upgrade_keeps_the_originals_and_links_follow():
    put(
        {
            "hall.wrl": 'Inline { url "box.x3d" } Anchor { url "cone.x3dv" } Script { url "go.js" }',
            "box.x3d": xml("""<Inline url='"part.iv"'/>"""),
            "cone.x3dv": classic(),
            "packed.x3dz": gzip.compress(xml().encode()),
            "part.iv": IV,
            "go.js": 'function initialize() { Browser.loadURL(new MFString("packed.x3dz")); }',
            "index.html": '<embed src="box.x3d">',
            "x3dom.html": '<script src="x3dom-full.js"></script><inline url="box.x3d"></inline>',
        }
    )
    upgrade()
    old, new = contents("in"), contents("out")
    assert new.keys() - old.keys() == {"box.wrl", "cone.wrl", "packed.wrl", "part.wrl"}
    assert {name for name in old if new[name] != old[name]} == {"hall.wrl", "go.js", "index.html"}
    assert b'"cone.wrl"' in new["hall.wrl"] and b'"packed.wrl"' in new["go.js"]
    assert new["index.html"] == b'<embed src="box.wrl">'
    assert new["packed.wrl"].startswith(b"#VRML V2.0 utf8")
    Path("out/.vrmltool-record.json").unlink()
    upgrade()  # Files that would stay the same need no record.
    for name in ("box.x3d", "part.iv"):
        Path("out", name).unlink()
    assert info("out/hall.wrl")["box"] == [-2, -1, -1, 2, 1, 1]


def test_two_files_of_one_stem_get_two_names_and_are_not_converted_again():
    put({"a.x3d": xml(), "a.iv": IV})
    upgrade()
    assert names("out") == {"a.x3d", "a.iv", "a.x3d.wrl", "a.iv.wrl"}
    vrml("upgrade", "out", "-o", "again", "-j1")
    assert names("again") == names("out")


def test_a_twin_is_converted_only_for_a_link_that_needs_it():
    put({"a.wrl": 'Inline { url "a.x3d" } Inline { url [ "b.x3d" "b.wrl" ] }', "a.x3d": xml()})
    put({"b.wrl": BOX, "b.x3d": xml()})
    assert "b.x3d" in upgrade().stderr
    assert names("out") - names("in") == {"a.x3d.wrl"}
    assert '"a.x3d.wrl"' in Path("out/a.wrl").read_text()
    assert Path("out/b.x3d").read_text() == xml()


@pytest.mark.parametrize("name", ["a.wrl", "a.x3d"])
def test_an_upgrade_overwrites_nobodys_file(name):
    put({"a.x3d": xml()})
    Path("out").mkdir()
    Path("out", name).write_text("mine")
    assert vrml("upgrade", "in", "-o", "out", "-j1").exit_code == 2
    assert contents("out") == {name: b"mine"}


def test_one_file_is_upgraded_beside_itself_and_never_under_its_own_suffix():
    put({"a.x3d": xml()})
    assert vrml("upgrade", "in/a.x3d", "-o", "in").exit_code == 0
    assert vrml("upgrade", "in/a.x3d", "-o", "in/b.x3d").exit_code == 2
    assert names("in") == {"a.x3d", "a.wrl"}
    assert vrml("diff", "in/a.x3d", "in/a.wrl").exit_code == 0


def test_an_export_to_x3d_copies_xml_with_its_links_changed():
    put({"a.wrl": 'Inline { url "b.x3d" }', "b.x3d": xml("""<Inline url='"c.wrl"'/>"""), "c.wrl": BOX, "d.iv": IV})
    assert vrml("export", "in", "--format", "x3d", "-o", "out", "-j1").exit_code == 0
    assert names("out") == {"a.x3d", "b.x3d", "c.x3d", "d.iv", "d.x3d"}
    assert Path("out/b.x3d").read_text() == xml("""<Inline url='"c.x3d"'/>""")


def test_a_folder_is_exported_and_listed_with_its_versions():
    put({"a.x3d": xml(), "b.x3dv": classic(), "c.iv": IV, "d.wrl": BOX, "d.x3d": xml()})
    assert vrml("export", "in", "--format", "stl", "-o", "out", "-j1").exit_code == 0
    assert names("out") == {"a.stl", "b.stl", "c.stl", "d.stl"}
    summary = info("in")
    versions = [(world["version"], world["dialect_version"]) for world in summary["worlds"]]
    assert versions == [("x3d", "3.3"), ("x3d", "3.0"), ("inventor", "2.1"), ("97", None)]
    assert summary["passed_over"] == ["d.x3d"]
    assert "Open Inventor 2.1\n" in vrml("info", "in/c.iv").stdout


def test_validate_and_print_take_them_only_when_named_or_inlined():
    put({"a.wrl": 'Anchor { url "b.x3dv" }', "b.x3dv": classic("Shape { geometry USE Nothing }")})
    for call in (["validate"], ["print", "--write"]):
        ran = vrml(*call, "in", "-j1")
        assert ran.exit_code == 0 and "b.x3dv\n  An X3D or Inventor file is read if it is named" in ran.output
    assert vrml("validate", "in/b.x3dv").exit_code == 1
    put({"a.wrl": 'Inline { url "b.x3dv" }'})
    assert vrml("validate", "in", "-j1").exit_code == 1


@pytest.mark.parametrize("options", [[], ["--write"], ["--check"], ["--diff"]])
def test_print_does_not_lay_out_xml(options):
    put({"a.x3d": xml()})
    ran = vrml("print", *options, "in/a.x3d")
    assert (ran.exit_code, ran.stdout) == (2, "") and "is XML" in ran.stderr
    assert Path("in/a.x3d").read_text() == xml()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.x3d", xml("""<Inline url='"B.WRL"'/>""")),
        ("a.x3dv", classic('Inline { url "B.WRL" }')),
        ("a.iv", IV + 'WWWInline { name "B.WRL" }'),
    ],
    ids=["xml", "classic", "inventor"],
)
def test_fix_leaves_them_alone(name, text):
    put({name: text, "b.wrl": BOX})
    ran = vrml("validate", "--fix", f"in/{name}")
    assert "--fix does not rewrite" in ran.stderr
    assert Path("in", name).read_text() == text


def test_fix_keeps_a_name_that_xml_links_to():
    put({"a.wrl": "DEF 1st Viewpoint { }", "b.x3d": xml("""<Anchor url='"a.wrl#1st"'/>""")})
    before = contents("in")
    assert "XML, which is not rewritten" in vrml("validate", "--fix", "in", "-j1").output
    assert contents("in") == before


@pytest.mark.parametrize(("name", "text"), [("a.x3d", xml()), ("a.xml", xml()), ("a.iv", IV)], ids=["x3d", "xml", "iv"])
def test_a_world_is_saved_as_vrml97_and_not_over_its_source(name, text):
    put({name: text})
    world = vrmltool.load(f"in/{name}")
    with pytest.raises(vrmltool.CallError):
        world.save(f"in/{name}", overwrite=True)
    assert Path("in", name).read_text() == text
    world.save("b.wrl")
    assert (info("b.wrl")["version"], info("b.wrl")["box"]) == ("97", info(f"in/{name}")["box"])


def test_import_sends_a_world_to_upgrade():
    put({"a.x3d": xml()})
    ran = vrml("import", "in/a.x3d", "-o", "a.wrl")
    assert ran.exit_code == 2 and "vrml upgrade" in ran.stderr


def test_the_links_of_a_copied_x3d_file_follow_an_export_to_x3d():
    put({"hall.x3d": xml("""<Inline url='"part.iv"'/>"""), "part.iv": IV})
    assert vrml("export", "in", "--format", "x3d", "-o", "out").exit_code == 0
    assert '"part.x3d"' in Path("out/hall.x3d").read_text()
