"""URLs, Inlines, libraries and folders."""

import gzip
import json
import os
from pathlib import Path

import pytest
from PIL import Image

from tests.support import VRML97, vrml, write_world
from tests.tools.lint.worlds import BOX, old, shape
from vrmltool.tools.lint import run
from vrmltool.tools.lint.run import validate

FAULTY = shape("Sphere { radius -1 }")


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    (tmp_path / "library/Textures").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "library")
    Image.new("RGB", (1, 1)).save("Textures/brick.png")


def world(name, text):
    return write_world(Path(name), text)


def textured(*urls):
    listed = " ".join(json.dumps(url) for url in urls)
    return f"Shape {{ appearance Appearance {{ texture ImageTexture {{ url [ {listed} ] }} }} }}"


def inline(*urls):
    return f"Inline {{ url [ {' '.join(map(json.dumps, urls))} ] }}\n"


def faults(path):
    return [(each.location.file, each.code) for each in validate(path)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (textured("Textures/brick.png"), None),
        (textured("absent.png", "http://example.com/a.png", "Textures/brick.png"), None),
        (textured("absent.png", "data:image/x-portable-graymap,P2 1 1 255 128"), None),
        (textured("absent.png", "data:image/png;base64,AAAA"), "unusable-file"),
        ('Inline { url "data:model/vrml,#VRML V2.0 utf8%0AGroup { }" }', None),
        ('Inline { url "data:model/vrml,#VRML V2.0 utf8%0AGruppe { }" }', "unknown-node"),
        ('Inline { url "data:text/html,<p>" }', "unusable-file"),
        ('Script { url "data:text/javascript,print(1 +)" }', "script-syntax"),
        ('Anchor { url "data:text/html,<p>" }', None),
        (textured(""), None),
        (textured("absent.png", "other.png"), "missing-file"),
        (textured("../outside.png"), "missing-file"),
        (textured("textures/BRICK.png"), "url-case"),
        (textured("Textures\\brick.png"), "unportable-url"),
        (textured("a.wrl"), "unusable-file"),
        ('Background { topUrl "sky.png" }', "missing-file"),
        ('Sound { source AudioClip { url "ring.wav" } }', "missing-file"),
        ('Script { url "Door.class" }', "missing-file"),
        ('Script { url [ "Door.class" "javascript: ;" ] }', None),
        ('Anchor { url "next.wrl" }', "missing-file"),
        ('Anchor { url [ "next.wrl" "http://example.com/next.wrl" ] }', None),
        ('Anchor { url "a.wrl#Start" } Anchor { url "Textures/" } Anchor { url "/cgi-bin/go" }', None),
        (old("Texture2 { filename absent.gif }"), "missing-file"),
        (old('WWWInline { name "http://example.com/a.wrl" }'), "remote-url"),
    ],
)
def test_where_a_url_leads(text, expected):
    assert [code for _, code in faults(world("a.wrl", text))] == [expected] * bool(expected)


def test_java_source_stands_for_its_class():
    Path("Door.java").touch()
    assert faults(world("a.wrl", 'Script { url "Door.class" }')) == []


def test_an_absolute_path_is_not_portable_even_if_it_is_there():
    assert faults(world("a.wrl", textured(str(Path("Textures/brick.png").resolve())))) == [("a.wrl", "unportable-url")]


def test_the_spelling_of_a_url_is_fixed():
    path = world("sub/a.wrl", textured("..\\textures\\BRICK.png"))
    assert vrml("validate", path, "--fix", "--strict").exit_code == 0
    assert path.read_text() == VRML97 + textured("../Textures/brick.png")


def test_inlined_files_are_checked_once_each(monkeypatch):
    checked = []
    check_file = run.check_file
    monkeypatch.setattr(run, "check_file", lambda job, sink: checked.append(job.name) or check_file(job, sink))
    world("parts/bolt.wrl", FAULTY)
    world("parts/old.wrl", old('WWWInline { name "bolt.wrl" }'))
    world("a.wrl", inline("parts/bolt.wrl") * 2 + inline("parts/old.wrl") + inline("./parts/../parts/bolt.wrl"))
    for start in ("a.wrl", "."):
        assert faults(start) == [("parts/bolt.wrl", "out-of-range")]
    assert checked == ["a.wrl", "parts/bolt.wrl", "parts/old.wrl"] * 2


def test_an_inline_in_a_proto_is_followed():
    world("bolt.wrl", FAULTY)
    path = world("a.wrl", 'PROTO Part [ field MFString file [ ] ] { Inline { url IS file } } Part { file "bolt.wrl" }')
    assert faults(path) == [("bolt.wrl", "out-of-range")]


def test_a_cycle_of_inlines_is_reported_once_where_it_closes():
    world("a.wrl", inline("b.wrl"))
    world("b.wrl", inline("c.wrl"))
    world("c.wrl", BOX + "\n" + inline("a.wrl"))
    for start in ("a.wrl", "."):
        [diagnostic] = validate(start)
        assert (diagnostic.code, diagnostic.location.file, diagnostic.location.line) == ("recursion", "c.wrl", 3)


def test_a_file_that_inlines_itself():
    assert faults(world("a.wrl", inline("a.wrl"))) == [("a.wrl", "recursion")]
    assert faults(world("a.wrl", "# vrml: ignore[recursion]\n" + inline("a.wrl"))) == []
    assert faults(world("a.wrl", f"PROTO Unused [ ] {{ {inline('a.wrl')} }}")) == []


def test_an_inline_falls_through_to_the_first_file_that_is_vrml():
    Path("secret.txt").write_text("password = hunter2")
    world("good.wrl", FAULTY)
    world("unused.wrl", FAULTY)
    assert faults(world("a.wrl", inline("secret.txt", "good.wrl", "unused.wrl"))) == [("good.wrl", "out-of-range")]
    ran = vrml("validate", world("a.wrl", inline("secret.txt")))
    assert ran.exit_code == 0
    assert "a.wrl:2:16: warning[unusable-file]" in ran.stdout
    assert "hunter2" not in ran.output


def test_no_inline_leads_out_of_the_root():
    outside = world("../outside.wrl", FAULTY)
    Path("link.wrl").symlink_to(outside)
    path = world("a.wrl", inline("../outside.wrl") + inline("link.wrl") + inline(f"file://{outside.resolve()}"))
    assert faults(path) == [("a.wrl", "missing-file")] * 3
    assert "out-of-range" in vrml("validate", path, "--root", "..").stdout


def test_an_inlined_file_reads_under_the_root_of_the_world(monkeypatch, tmp_path):
    world("parts/wall.wrl", textured("../Textures/brick.png"))
    path = world("a.wrl", inline("parts/wall.wrl")).resolve()
    (tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir(tmp_path / "elsewhere")
    assert validate(path) == []


def test_a_pipe_is_not_opened():
    os.mkfifo("pipe.wrl")
    assert faults(world("a.wrl", inline("pipe.wrl") + textured("pipe.wrl"))) == [("a.wrl", "missing-file")] * 2


def test_a_fault_in_a_library_is_reported_once_however_many_use_it():
    world("lib.wrl", f"PROTO Ball [ ] {{ {FAULTY} }}\nPROTO Other [ ] {{ Group {{ weight 1 }} }}")
    for name in ("a.wrl", "b.wrl"):
        world(name, 'EXTERNPROTO Ball [ ] "lib.wrl#Ball" Ball { }')
    for start in ("a.wrl", "."):
        assert faults(start) == [("lib.wrl", "out-of-range"), ("lib.wrl", "unknown-field")]


def test_a_script_in_a_file_is_checked_and_not_shown():
    Path("door.js").write_text("function open() {\n  secret = ;\n}")
    ran = vrml("validate", world("a.wrl", 'Script { url "door.js" }'))
    assert ran.exit_code == 1
    assert "door.js:2:" in ran.stdout
    assert "secret" not in ran.stdout


def test_a_folder_is_walked_in_the_same_order_on_any_number_of_cores():
    names = ["A.WRL", "b.vrml", "c.wrz", "d.wrl.gz", "sub/e.wrl"]
    for name in names:
        path = world(name, FAULTY)
        if name.endswith("z"):
            path.write_bytes(gzip.compress(path.read_bytes()))
    world("notes.txt", FAULTY)
    one, two = (vrml("validate", ".", "--format", "json", "--jobs", jobs) for jobs in (1, 2))
    assert one.stdout == two.stdout
    assert [each["file"] for each in json.loads(one.stdout)["diagnostics"]] == names
    assert one.stderr == "passed over 1 file that may hold a world:\n  notes.txt\n5 files checked: 5 errors in 5\n"


def test_standard_input():
    world("bolt.wrl", FAULTY)
    ran = vrml("validate", "-", "bolt.wrl", "--format", "json", stdin=VRML97 + FAULTY + inline("bolt.wrl"))
    assert [each["file"] for each in json.loads(ran.stdout)["diagnostics"]] == ["<stdin>", "bolt.wrl"]
    assert vrml("validate", "-", "--fix", stdin=VRML97).exit_code == 2


@pytest.mark.parametrize(
    ("text", "proper_name", "dialect"),
    [
        ("#Inventor V2.1 ascii\nCube { }", "a.iv", "Open Inventor"),
        ("#X3D V3.3 utf8\nPROFILE Immersive\nGroup { }", "a.x3dv", "X3D"),
        ("<X3D profile='Immersive' version='3.3'><Scene><Group/></Scene></X3D>", "a.x3d", "X3D"),
    ],
)
def test_another_dialect_under_a_name_of_vrml_is_an_error(text, proper_name, dialect):
    for name in (proper_name, "A.WRL"):
        Path(name).write_text(text)
    assert not validate(Path(proper_name))
    [error] = validate(Path("A.WRL"))
    assert (error.code, error.severity) == ("header", "error")
    assert dialect in error.message
