"""Scripts and pages follow a new name. Where one cannot, --fix leaves the name and an upgrade exits 1."""

import gzip
from pathlib import Path

import pytest

from tests.support import vrml, write_world
from vrmltool.language.syntax import tree

VIEWS = "Viewpoint {} DEF 2nd Viewpoint {} DEF 1box Transform {} PROTO 3d.Thing [] { Group {} }\n"


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_world(Path("in/b.wrl"), VIEWS)


def script(program):
    return f"Script {{ url {tree.String.of('javascript:' + program).spelling} }}"


def write(name, text, encoding="utf-8"):
    path = Path("in", name)
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(text.encode(encoding))


def convert(command):
    """The exit status, and the folder that has the result."""
    if command == "fix":
        return vrml("validate", "--fix", "--select", "illegal-name", "in", "-j1").exit_code, Path("in")
    return vrml(*command.split(), "in", "-o", "out", "-j1").exit_code, Path("out")


COMMANDS = ["fix", "upgrade", "export --format x3d"]
# B stands for the world's file, V for the Viewpoint and P for the PROTO. Whatever is spelt out must not change.
PAGE = """<!-- <a href="b.wrl#2nd"> --><P TITLE="b.wrl#2nd">Grüße aus Köln: b.wrl#2nd<![if !IE]>\r
<A HREF={B}#{V}><a href = './{B}?a=1&amp;b=2#{V}'><a href="#2nd"><a href="/{B}#{V}"><a href="other.wrl#2nd">\r\
<EMBED\rSRC="{B}#{V}"><OBJECT DATA="{B}#{V}"><PARAM NAME="Scene" VALUE="{B}#{V}"></OBJECT><AREA HREF=" {B}#{V} "/>
<FRAME SRC="{B}"><NOFRAMES><a href="{B}#{V}"></NOFRAMES><a href="http://example.com/b.wrl#2nd">
<META HTTP-EQUIV=Refresh CONTENT="0; URL={B}#{V}"><x3d-canvas url='"{B}#{V}"'></x3d-canvas>
<a href="javascript:go('{B}#{V}')" onClick="go(&quot;{B}#{V}&quot;)">
<SCRIPT><!--\r\nwrite('<embed src={B}#{V} width=9>'); go('{B}#{V}') // 'b.wrl#2nd'\r\n//--></SCRIPT>"""
PROGRAM = """// Grüße aus Köln: "b.wrl#2nd"\rgo("{B}#{V}"); s = 'EXTERNPROTO T [] "{B}#{P}"'; t = '2nd'\r\n"""


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize("command", COMMANDS)
def test_links_follow_and_no_other_byte_changes(command, encoding):
    forms = {"INDEX.HTM": PAGE, "go.js": PROGRAM}
    for name, form in forms.items():
        write(name, form.format(B="b.wrl", V="2nd", P="3d.Thing"), encoding)
    status, folder = convert(command)
    assert status == 0
    for name, form in forms.items():
        expected = form.format(B="b.x3d" if "x3d" in command else "b.wrl", V="_2nd", P="_3d_Thing")
        assert (folder / name).read_bytes() == expected.encode(encoding)


@pytest.mark.parametrize("command", ["fix", "upgrade"])
def test_escaped_links_follow(command):
    write("a.html", '<a href="%62.wrl#%32nd"><a href="b.wrl#&#50;nd">')
    write("sub/c.html", '<base href="../"><a href="b.wrl#2nd">')
    write_world(Path("in/a.wrl"), script(r"go('b.wrl#\x32nd')"))
    status, folder = convert(command)
    assert status == 0
    assert (folder / "a.html").read_text() == '<a href="%62.wrl#_2nd"><a href="b.wrl#_2nd">'
    assert "b.wrl#_2nd" in (folder / "sub/c.html").read_text() and "b.wrl#_2nd" in (folder / "a.wrl").read_text()


@pytest.mark.parametrize("command", COMMANDS)
def test_a_script_file_is_relative_to_the_world_that_runs_it(command):
    write_world(Path("in/b.wrl"), VIEWS + 'Script { url "js/go.js" }')
    write("js/go.js", "go('#2nd')")
    status, folder = convert(command)
    assert (status, (folder / "js/go.js").read_text()) == (0, "go('#_2nd')")


@pytest.mark.parametrize("command", ["fix", "upgrade"])
def test_a_page_that_a_server_fills_in_follows(command):
    write("a.php", '<?php top(); ?><a href="b.wrl#2nd">')
    status, folder = convert(command)
    assert (status, (folder / "a.php").read_text()) == (0, '<?php top(); ?><a href="b.wrl#_2nd">')


def test_bytes_that_are_no_text_are_kept():
    Path("in/a.html").write_bytes(b'\xef\xbb\xbf\xff\x81<a href="b.wrl#2nd">')
    assert convert("upgrade")[0] == 0
    assert Path("out/a.html").read_bytes() == b'\xef\xbb\xbf\xff\x81<a href="b.wrl#_2nd">'


def test_pages_follow_the_names_of_x3d():
    Path("in/my a.WRL.gz").write_bytes(gzip.compress(b"#VRML V2.0 utf8\nDEF a$b Viewpoint {}"))
    write("a.html", '<a href="my%20a.WRL.gz#a$b"><a href="B.WRL">')
    assert convert("export --format x3d")[0] == 0
    assert Path("out/a.html").read_text() == '<a href="my%20a.x3d#a_x0024_b"><a href="b.x3d">'


@pytest.mark.parametrize(("name", "text"), [("go.js", "go(room + '.wrl')"), ("a.wrl", script("go(to + 'sub/.wrl')"))])
def test_a_file_name_that_is_put_together_is_lost_in_x3d(name, text):
    write(name, "#VRML V2.0 utf8\n" + text if name == "a.wrl" else text)
    ran = vrml("export", "--format", "x3d", "in", "-o", "out", "-j1")
    assert ran.exit_code == 1 and "url-not-moved" in ran.stderr


@pytest.mark.parametrize(
    ("name", "text", "old"),
    [
        ("b.wrl", script("go('#' + n)"), "2nd"),
        ("b.wrl", script("go('#2' + 'nd')"), "2nd"),
        ("b.wrl", script("u = '#2'; go(u + 'nd')"), "2nd"),
        ("b.wrl", script("go(`#${n}`)"), "2nd"),
        ("b.wrl", 'Script { field SFString start "#" }', "2nd"),
        ("b.wrl", script("Browser.currentScene.getNamedNode('1box')"), "1box"),
        ("b.wrl", script("engine.Nodes.Item /* the box */ ('1box')"), "1box"),
        ("b.wrl", script("if (hit.getName() == '1box') go()"), "1box"),
        ("a.wrl", script("go('b.wrl#' + n)"), "2nd"),
        ("a.wrl", script("go(file + '#2nd')"), "2nd"),
        ("a.wrl", script("go([file, n].join('#'))"), "2nd"),
        ("a.wrl", script("f = 'b.wrl'; h = '#2nd'; go(f + h)"), "2nd"),
        ("go.js", "go(room + '.wrl#2nd')", "2nd"),
        ("a.html", "<embed src=b.wrl><a onclick=\"c.getNodeEventOut('1box', 'scale')\">", "1box"),
        ("a.html", "<embed src=b.wrl><script>c.setNodeEventIn(n, 'scale', v)</script>", "1box"),
    ],
)
def test_a_use_that_cannot_follow(name, text, old):
    if name.endswith(".wrl"):
        write_world(Path("in", name), VIEWS + text if name == "b.wrl" else text)
    else:
        write(name, text)
    ran = vrml("upgrade", "in", "-o", "out", "-j1")
    assert ran.exit_code == 1 and "name-not-followed" in ran.stderr
    if name == "b.wrl":
        assert vrml("upgrade", "in/b.wrl").exit_code == 1
    ran = vrml("validate", "--fix", "in", "-j1")
    assert ran.exit_code == 1 and "--fix leaves the name" in ran.stdout
    assert f" {old} " in Path("in/b.wrl").read_text()


@pytest.mark.parametrize(
    "program", ["go('#V' + n)", "u.indexOf('#')", "// '#' + n", "go('http://example.com/#' + n)", "s.getNode('A')"]
)
@pytest.mark.parametrize("command", ["fix", "upgrade"])
def test_a_script_that_cannot_mean_the_name_is_no_obstacle(command, program):
    write_world(Path("in/b.wrl"), VIEWS + script(program))
    write("a.html", "<embed src=b.wrl><script src=lib.js></script>")
    write("lib.js", "find(page + '#' + id)")
    status, folder = convert(command)
    assert status == 0 and "DEF _2nd" in (folder / "b.wrl").read_text()


@pytest.mark.parametrize("linker", ["a.html", "a.wrl"])
def test_fixing_one_file_leaves_a_name_that_another_links_to(linker):
    text = '#VRML V2.0 utf8\nAnchor { url "b.wrl#2nd" }' if linker == "a.wrl" else '<a href="b.wrl#2nd">'
    write(linker, text)
    assert f"not being fixed links to it (in/{linker}:" in vrml("validate", "--fix", "in/b.wrl").stdout
    fixed = Path("in/b.wrl").read_text()
    assert "DEF 2nd" in fixed and "DEF _1box" in fixed and Path("in", linker).read_text() == text


def test_fix_keeps_the_name_of_a_proto_that_a_script_creates():
    write_world(Path("in/b.wrl"), VIEWS + script("Browser.createVrmlFromString('3d.Thing {}')"))
    assert convert("fix")[0] == 1 and "PROTO 3d.Thing" in Path("in/b.wrl").read_text()


def test_a_read_only_page_keeps_the_name():
    write("a.html", '<a href="b.wrl#2nd">')
    Path("in/a.html").chmod(0o444)
    assert convert("fix")[0] == 1 and "DEF 2nd" in Path("in/b.wrl").read_text()


def test_a_diff_shows_the_page_and_writes_nothing():
    write("a.html", '<a href="b.wrl#2nd">\n')
    assert '+<a href="b.wrl#_2nd">' in vrml("validate", "--fix", "--diff", "in", "-j1").stdout
    assert "#2nd" in Path("in/a.html").read_text() and "DEF 2nd" in Path("in/b.wrl").read_text()


def test_one_world_says_what_other_files_need():
    ran = vrml("upgrade", "in/b.wrl")
    assert ran.exit_code == 0 and "a link from another file to '2nd', '3d.Thing' needs the new name" in ran.stderr
    write_world(Path("in/b.wrl"), VIEWS + 'Script { url "go.js" }')
    write("go.js", "go('#2nd')")
    assert vrml("upgrade", "in/b.wrl", "-o", "new.wrl").exit_code == 1


def test_a_link_in_a_library_to_its_user_is_reported():
    write_world(Path("in/b.wrl"), VIEWS + 'EXTERNPROTO L [] "lib.wrl" L {}')
    write_world(Path("in/lib.wrl"), 'PROTO L [] { Anchor { url "#2nd" } }')
    assert convert("upgrade")[0] == 1


def test_a_second_run_knows_its_own_pages_without_the_record():
    write("a.html", '<a href="b.wrl#2nd">')
    convert("upgrade")
    for record in Path("out").glob(".*"):
        record.unlink()
    assert convert("upgrade")[0] == 0


def test_a_world_under_another_suffix_counts_as_one():
    write_world(Path("in/part.txt"), 'Anchor { url "b.wrl#2nd" }')
    assert convert("fix")[0] == 1 and "DEF 2nd" in Path("in/b.wrl").read_text()


def test_a_link_into_a_world_with_another_name_follows_it():
    write_world(Path("in/old.txt"), VIEWS)
    write_world(Path("in/a.wrl"), 'Anchor { url "old.txt#2nd" }')
    write("a.html", '<a href="old.txt#2nd">')
    assert convert("upgrade")[0] == 0
    assert "DEF _2nd" in Path("out/old.txt").read_text()
    assert all("old.txt#_2nd" in Path("out", name).read_text() for name in ("a.wrl", "a.html"))


def test_an_x3d_file_of_the_folder_follows_too():
    write("top.x3d", """<X3D><Scene><Inline url='"b.wrl"'/></Scene></X3D>""")
    assert convert("export --format x3d")[0] == 0
    assert Path("out/top.x3d").read_text() == """<X3D><Scene><Inline url='"b.x3d"'/></Scene></X3D>"""
