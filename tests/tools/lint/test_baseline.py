import gzip
import json
from pathlib import Path

import pytest

from tests.support import vrml, with_header
from tests.tools.lint.worlds import faces, outcome, reported, shape, world

pytestmark = pytest.mark.usefixtures("work_tree")

BAD = shape("Sphere { radius -1 }")
OLD = f"""PROTO Lamp [ ] {{ DEF Bulb PointLight {{ intensity 2 }} }}
DEF Pin.1 Transform {{ children {BAD} }}
DEF T TimeSensor {{ }} ROUTE T.time   TO T.loop
Inline {{ url [ "absent.wrl" ] }} Inline {{ url "junk.txt" }}
{faces("coordIndex [ 0 1 2 -1, 0 1 9 -1, 0 1 8 ]")}
"""
USE = ("--baseline", "old.json")


def record(*arguments):
    ran = vrml("validate", *arguments or ["."], "--write-baseline", "old.json")
    assert ran.exit_code == 0, ran.output
    return json.loads(Path("old.json").read_text())["files"]


@pytest.fixture
def library():
    Path("parts").mkdir()
    Path("parts/junk.txt").write_text("solid cube")
    return world(OLD, "parts/a.wrl")


VERSION_1 = """{
  "format": "vrmltool-baseline",
  "version": 1,
  "files": {
    "parts/a.wrl": {
      "bad-index": {"IndexedFaceSet.coordIndex": 2},
      "illegal-name": {"DEF Pin_1 > Transform": 1},
      "missing-file": {"Inline.url > \\"absent.wrl\\"": 1},
      "out-of-range": {
        "DEF Pin_1 > Sphere.radius > -1": 1,
        "PROTO Lamp > DEF Bulb > PointLight.intensity > 2": 1
      },
      "route-types": {"ROUTE T.time TO T.loop": 1},
      "unusable-file": {"Inline.url > \\"junk.txt\\"": 1}
    }
  }
}"""


def test_the_file_names_each_fault_without_a_line_or_a_message(library):
    subjects = {code: list(entries) for code, entries in record()["parts/a.wrl"].items()}
    assert subjects == {code: list(entries) for code, entries in json.loads(VERSION_1)["files"]["parts/a.wrl"].items()}
    assert json.loads(Path("old.json").read_text())["version"] == 2


def test_a_baseline_of_version_1_matches_also_after_a_part_of_it_is_written_again(library):
    Path("old.json").write_text(VERSION_1)
    ran = vrml("validate", library, "--strict", *USE)
    assert (ran.exit_code, ran.stdout) == (0, "2 files checked: no new faults; 7 in the baseline\n")
    record(world(BAD, "b.wrl"))
    assert outcome(".", "--strict", *USE) == (0, [])
    world(OLD.replace("0 1 2 -1", "0 1 7 -1"), library)
    status, [fault] = reported(".", *USE)
    assert (status, fault["hint"]) == (1, "the baseline lists 2 such here, and now there are 3")


def test_version_1_has_a_long_url_by_its_first_100_characters():
    files = {"a.wrl": {"missing-file": {f'Inline.url > "{"x" * 99}': 1}}}
    Path("old.json").write_text(json.dumps({"format": "vrmltool-baseline", "version": 1, "files": files}))
    assert outcome(world(f'Inline {{ url "{"x" * 150}.wrl" }}'), "--strict", *USE) == (0, [])


def test_a_baseline_of_version_2_matches():
    Path("old.json").write_text("""{"format": "vrmltool-baseline", "version": 2, "files": {"a.wrl": {
        "out-of-range": {"Sphere.radius > -1": ["1 8d83487d d8e6bccf 2a4090c9"]}}}}""")
    moved = f"{shape('Box { }')} Transform {{ translation 1 0 0 children {BAD} }} Transform {{ }}"
    assert outcome(world(f"Transform {{ }} {moved}"), *USE) == (0, [])  # Only its content is the same.
    assert outcome(world(moved.replace("1 0 0", "2 0 0")), *USE) == (0, [])  # Only its position is the same.


def twins(first, second):
    """Two Shapes without names, in different places."""
    return f"Transform {{ translation 1 0 0 children {first} }}\nTransform {{ translation 2 0 0 children {second} }}"


def mesh(indices):
    return faces(f"coordIndex [ {indices} ]")


GOOD = shape("Sphere { radius 1 }")
LONG = "folder/" * 20


@pytest.mark.parametrize(
    ("before", "after", "code"),
    [
        (twins(BAD, GOOD), twins(GOOD, BAD), "out-of-range"),
        (twins(mesh("0 1 9"), mesh("0 1 2")), twins(mesh("0 1 2"), mesh("0 1 9")), "bad-index"),
        (mesh("0 1 9 -1 0 2 3"), mesh("0 1 2 -1 0 2 8"), "bad-index"),
        (mesh("0 9 9 -1 0 2 3"), mesh("0 1 2 -1 0 2 8"), "bad-index"),
        (mesh("0 1 1 -1 0 2 3"), mesh("0 1 2 -1 0 3 3"), "degenerate-face"),
        (mesh("0 1 9 -1 " * 1001), mesh("0 1 9 -1 " * 1000 + "0 1 8"), "bad-index"),
        ("Background { skyColor 2 0 0 }", "Background { skyColor 1 3 0 }", "out-of-range"),
        (f'Inline {{ url "{LONG}a.wrl" }}', f'Inline {{ url "{LONG}b.wrl" }}', "missing-file"),
        (f'Inline {{ url "{LONG * 20}a.wrl" }}', f'Inline {{ url "{LONG * 20}b.wrl" }}', "missing-file"),
    ],
    ids=range(9),
)
def test_a_fault_that_was_mended_does_not_hide_a_new_one(before, after, code):
    record(path := world(before))
    assert outcome(path, "--strict", *USE) == (0, [])
    assert outcome(world(after), "--strict", *USE) == (1, [code])


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (twins(BAD, GOOD), twins(BAD, GOOD).replace("1 0 0", "5 0 0")),
        (twins(BAD, GOOD), f"Transform {{ children {GOOD} }} {twins(BAD, GOOD)}"),
        (twins(BAD, BAD), twins(GOOD, BAD)),
        (mesh("0 1 9 -1 0 2 8"), mesh("0 1 2 -1 0 2 8")),
        (mesh("0 1 9"), mesh("0 2 3 -1 0 1 9")),
    ],
    ids=["moved", "after a new node", "twin mended", "list partly mended", "longer list"],
)
def test_an_edit_beside_a_fault_does_not_make_it_new(before, after):
    record(world(before))
    assert outcome(world(after), "--strict", *USE) == (0, [])


@pytest.mark.parametrize(
    ("content", "code"),
    [
        (b"<html></html>", "not-vrml"),
        (with_header("Group { children " * 9 + "Group { }" + " }" * 9).encode(), "limit"),
        (gzip.compress(with_header("# vrml: ignore-file\nGroup { }").encode())[:-6], "unreadable-file"),
    ],
    ids=["not-vrml", "limit", "unreadable-file"],
)
def test_nothing_lets_a_file_pass_that_was_not_checked(content, code):
    Path("a.wrl").write_bytes(content)
    world(BAD, "b.wrl")
    call = (".", "--limit", "depth=5")
    assert outcome(*call, "--write-baseline", "old.json") == (1, [code])
    assert list(json.loads(Path("old.json").read_text())["files"]) == ["b.wrl"]
    assert outcome(*call, *USE) == (1, [code])

    files = {"a.wrl": {code: {"": 1}}}
    Path("old.json").write_text(json.dumps({"format": "vrmltool-baseline", "version": 1, "files": files}))
    call += ("--ignore", "out-of-range")
    assert outcome(*call, *USE) == (1, [code])
    for settings in (f'ignore = ["{code}"]', f'severity.{code} = "warning"', f'per-file-ignores."*" = ["{code}"]'):
        Path("vrml.toml").write_text(settings)
        assert outcome(*call) == (1, [code])
    Path("vrml.toml").write_text('exclude = ["a.wrl"]')
    assert outcome(*call) == (0, [])


def test_a_limit_in_an_excluded_library_fails_the_world_that_it_stops():
    world("PROTO P [ ] { " + "Group { children " * 9 + "Group { }" + " }" * 10, "vendor/p.wrl")
    Path("vrml.toml").write_text('exclude = ["vendor"]')
    assert outcome(world('EXTERNPROTO P [ ] "vendor/p.wrl" P { }'), "--limit", "depth=5") == (1, ["limit"])
    ran = vrml("validate", "vendor")
    assert (ran.exit_code, "exclude every world" in ran.stderr) == (2, True)


def test_it_holds_through_moved_lines_a_new_layout_fixes_and_another_folder(library, monkeypatch):
    record()
    lines = library.read_text().splitlines()
    library.write_text("\r\n".join([lines[0], "# a remark", *reversed(lines[1:])]))
    assert outcome(".", "--strict", *USE) == (0, [])
    assert vrml("print", "--write", library).exit_code == 0
    ran = vrml("validate", ".", "--strict", *USE)
    assert (ran.exit_code, ran.stdout) == (0, "2 files checked: no new faults; 7 in the baseline\n")
    assert outcome(".", "--strict", "--fix", *USE) == (0, [])
    monkeypatch.chdir("parts")
    assert outcome(Path("a.wrl").absolute(), "--strict", "--baseline", "../old.json") == (0, [])


@pytest.mark.parametrize(
    ("old", "new", "code", "line"),
    [
        ("DEF T", f"{BAD} DEF T", "out-of-range", 4),
        ("radius -1", "radius -2", "out-of-range", 3),  # One fault has gone, and another has come.
        ("0 1 2 -1", "0 1 7 -1", "bad-index", 6),  # The list had bad values already.
    ],
)
def test_a_new_fault_of_a_listed_code_is_the_only_one_reported(library, old, new, code, line):
    record()
    world(OLD.replace(old, new), library)
    status, [fault] = reported(".", *USE)
    assert (status, fault["code"], fault["line"]) == (1, code, line)


def test_one_more_of_many_like_faults_is_seen_even_past_the_cap():
    record(world(f"{BAD}\n" * 300))
    status, [fault] = reported(world(f"{BAD}\n" * 301), *USE)
    assert (status, fault["line"]) == (1, 302)


def test_obsolete_entries_are_named_and_do_not_fail_the_run(library):
    gone = world(BAD, "parts/gone.wrl")
    record()
    world(OLD.replace("intensity 2", "intensity 1").replace('Inline { url "junk.txt" }', ""), library)
    gone.unlink()
    ran = vrml("validate", ".", *USE)
    assert ran.exit_code == 0
    assert "obsolete in the baseline: parts/a.wrl: out-of-range: PROTO Lamp > DEF Bulb > PointLight." in ran.stdout
    assert "obsolete in the baseline: parts/gone.wrl: out-of-range: Sphere.radius > -1\n" in ran.stdout
    assert ran.stdout.endswith("; 3 obsolete entries\n")
    assert list(record()) == ["parts/a.wrl"]
    assert "obsolete" not in vrml("validate", ".", *USE).stdout


def test_a_run_over_some_files_or_codes_leaves_the_other_entries_alone(library):
    other = world(f"{BAD} Shape {{ geometry Cone {{ }} }}", "b.wrl")
    whole = record(".", "--profile", "kicad")
    for arguments in ([other], [library, "--select", "bad-index"]):
        assert "obsolete" not in vrml("validate", *arguments, *USE).stdout
        assert record(*arguments) == whole


def test_the_setting_names_a_baseline_beside_the_settings(library):
    Path("vrml.toml").write_text('baseline = "old.json"')
    ran = vrml("validate", ".")
    assert (ran.exit_code, ran.stderr.endswith("old.json; --write-baseline writes one\n")) == (2, True)
    record()
    assert outcome("parts") == (0, [])
    assert outcome("parts", "--no-baseline")[0] == 1


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("{\n<<<<<<< HEAD", "old.json:2: this is not valid JSON"),
        ("[]", "is not a baseline"),
        ('{"format": "vrmltool-baseline", "version": 3}', "reads versions up to 2"),
        ('{"format": "vrmltool-baseline", "version": 1, "files": {"a": {"b": {"c": "1"}}}}', "is damaged"),
    ],
)
def test_a_faulty_baseline_stops_the_run_before_anything_is_fixed(text, said):
    Path("old.json").write_text(text)
    ran = vrml("validate", path := world("DEF a.b Group { }"), "--fix", *USE)
    assert (ran.exit_code, said in ran.stderr, "a.b" in path.read_text()) == (2, True, True)


def test_a_baseline_is_not_written_over_a_world():
    first, second = world(BAD), world(BAD, "b.wrl")
    assert vrml("validate", "--write-baseline", first, second).exit_code == 2
    assert vrml("validate", "--write-baseline", first, first, "--force").exit_code == 2
    assert first.read_text().endswith(BAD)
