"""The fixes that `upgrade` makes too, made in the text."""

import gzip
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support import VRML97, vrml, with_header
from tests.tools.lint.worlds import BOX, old, outcome, world
from vrmltool.files import diffs

pytestmark = pytest.mark.usefixtures("work_tree")

CLOCK = "DEF T TimeSensor { loop TRUE }"
ROUTE, SECOND = "ROUTE T.time TO T.startTime", "ROUTE T.time TO T.stopTime"
PROTO = "PROTO P [ ] { Group { } }"
PAINTED = "Shape { appearance Appearance { material Material { %s } } geometry Box { } }"
WRITTEN = "Shape { geometry Text { %s } }"
LIBRARY = "PROTO 3D [ ] { Group { } }\nDEF Cam.1 Viewpoint { }"
USER = 'EXTERNPROTO X [ ] "lib.wrl#3D"\nX { }\nAnchor { url "lib.wrl#Cam.1" children X { } }'


def fixed(text, *options):
    path = world(text)
    vrml("validate", path, "--fix", *options)
    return path.read_bytes().decode().removeprefix(VRML97)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("DEF a.1 Group { }  USE a.1 # a.1", "DEF a_1 Group { }  USE a_1 # a.1"),
        (
            "DEF a_1 Group { } DEF a.1 Group { } USE a_1 USE a.1",
            "DEF a_1 Group { } DEF a_1_2 Group { } USE a_1 USE a_1_2",
        ),
        (
            "DEF 1 TimeSensor { loop TRUE } ROUTE 1.time TO 1.stopTime",
            "DEF _1 TimeSensor { loop TRUE } ROUTE _1.time TO _1.stopTime",
        ),
        ('DEF "my box" Group { } USE "my box"', "DEF my_box Group { } USE my_box"),
        ("DEF my box Group { }\nUSE my box", "DEF my_box Group { }\nUSE my_box"),
        ("PROTO a.b [ ] { DEF x.y Group { } } DEF x.y a.b { }", "PROTO a_b [ ] { DEF x_y Group { } } DEF x_y a_b { }"),
        (
            'DEF V.1 Viewpoint { } Anchor { url [ "#V.1" "a.wrl#V.1" ] }',
            'DEF V_1 Viewpoint { } Anchor { url [ "#V_1" "a.wrl#V_1" ] }',
        ),
        (old("DEF a+b Cube { } USE a+b"), old("DEF a_b Cube { } USE a_b")),
        (f"Group {{ children [ {CLOCK} {ROUTE} ] }}", f"Group {{ children [ {CLOCK}  ] {ROUTE}  }}"),
        (
            f"Group {{ children [\r\n  {CLOCK}\r\n  {ROUTE} # why\r\n  {BOX}\r\n\t{SECOND}\r\n] # end\r\n}}",
            f"Group {{ children [\r\n  {CLOCK}\r\n  {BOX}\r\n] # end\r\n  {ROUTE} # why\r\n\t{SECOND}\r\n}}",
        ),
        (
            f"Group {{\n  children [\n    {PROTO}\n    P {{ }} ] }}",
            f"Group {{\n    {PROTO}\n  children [\n    P {{ }} ] }}",
        ),
        (f"\n{ROUTE}\n{SECOND}\n{CLOCK}\n", f"\n{CLOCK}\n{ROUTE}\n{SECOND}\n"),
        (f"PROTO Q [ ] {{ Group {{ {ROUTE} }} {CLOCK} }}", f"PROTO Q [ ] {{ Group {{  }} {CLOCK} {ROUTE}  }}"),
        (f"Group {{ {BOX} {BOX} }}", f"Group {{ children [ {BOX} {BOX} ] }}"),
        (f"Group {{ children {BOX} {BOX} }}", f"Group {{ children [ {BOX} {BOX} ] }}"),
        (f"Group {{ children [ {BOX} ] {BOX} }}", f"Group {{ children [ {BOX}   {BOX} ] }}"),
        ("Shape { Appearance { } Box { } }", "Shape { appearance Appearance { } geometry Box { } }"),
        ("Shape { geometry [Box { }] }", "Shape { geometry  Box { }  }"),
        (f"Group {{ children [ NULL {BOX} ] }}", f"Group {{ children [  {BOX} ] }}"),
        (
            PAINTED % "ambientIntensity 2.5 specularColor 1.2 .50 -1",
            PAINTED % "ambientIntensity 1 specularColor 1 .50 0",
        ),
        (WRITTEN % 'fontStyle FontStyle { justify "CENTER" }', WRITTEN % 'fontStyle FontStyle { justify "MIDDLE" }'),
        ("SpotLight { cutOffAngle 2 attenuation 1 -0.5 0 }", "SpotLight { cutOffAngle 1.570796 attenuation 1 0 0 }"),
        (WRITTEN % "string 15 ", WRITTEN % 'string "15" '),
        (
            "Transform { translation 1-2.5 3f } Switch { whichChoice -1.0 }",
            "Transform { translation 1 -2.5 3 } Switch { whichChoice -1 }",
        ),
    ],
)
def test_a_fix_changes_no_other_byte_and_leaves_no_error(before, after):
    assert fixed(before) == after
    assert outcome("a.wrl")[0] == 0


@pytest.mark.parametrize(
    "text",
    [
        f"Group {{ children [ {CLOCK} {ROUTE} {CLOCK} ] }}",  # After the list, T is another node.
        f"{PROTO} Group {{ children [ P {{ }} {PROTO} ] }}",  # The first P would become another type.
        f"Group {{ children [ {BOX} ] bboxSize 9 9 9 {BOX} }}",
        "Shape { geometry [ Box { } Cone { } ] }",
        PAINTED % "emissiveColor 255 128 0",
        PAINTED % "diffuseColor 1.5 1 1",
        "SpotLight { cutOffAngle 45 beamWidth 0 }",
        "PROTO P [ field SFFloat n 2 ] { " + PAINTED % "shininess IS n" + " } P { }",
        "Script { field SFInt32 a.b 1 }",
        WRITTEN % "string [ 1 2 ]",
        "Transform { translation 1.2.3 nan 0 }",
        "DEF a.b Group { } # vrml: ignore[illegal-name]\nUSE Absent",
    ],
)
def test_what_would_take_a_guess_is_left(text):
    assert fixed(text) == text
    assert outcome("a.wrl")[0] == 1


def test_the_new_names_are_those_that_upgrade_gives():
    text = "DEF a.b Group { }\nDEF a_b Group { }\nDEF 2 Group { }\nDEF TO Group { }\nDEF a'b Group { }\n"
    upgraded = vrml("upgrade", world(text, "original.wrl")).stdout
    assert (VRML97 + fixed(text)).split() == upgraded.split()


@pytest.mark.parametrize("jobs", [1, 2])
def test_links_from_other_files_follow_a_new_name(jobs):
    world(LIBRARY, "lib.wrl")
    Path("packed.wrz").write_bytes(gzip.compress(with_header(USER).encode()))
    broken, unrelated = world(f"{USER} Group {{", "broken.wrl"), world('Anchor { url "#3D" }', "z.wrl")
    assert outcome(".", "--fix", "--jobs", jobs) == (1, ["unbalanced", "unknown-viewpoint"])
    followed = with_header(USER.replace("#3D", "#_3D").replace("Cam.1", "Cam_1"))
    assert gzip.decompress(Path("packed.wrz").read_bytes()).decode() == followed
    assert broken.read_text() == f"{followed} Group {{"
    assert "#3D" in unrelated.read_text()


def test_a_link_that_cannot_follow_keeps_the_name():
    library = world(LIBRARY, "lib.wrl")
    world(USER).chmod(0o444)
    ran = vrml("validate", ".", "--fix")
    assert (ran.exit_code, "a read-only file links to it (a.wrl:" in ran.stdout) == (1, True)
    assert library.read_text() == with_header(LIBRARY)


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
@pytest.mark.parametrize("most_compared", [diffs.MOST_LINES_COMPARED, 0])
def test_the_diff_writes_nothing_and_git_makes_of_it_what_fix_does(work_tree, monkeypatch, most_compared):
    monkeypatch.setattr(diffs, "MOST_LINES_COMPARED", most_compared)
    filler = "".join(f"DEF G{number} Group {{ }}\r\n" for number in range(20))
    texts = {
        "lib.wrl": LIBRARY,
        "user.wrl": USER,
        "clean.wrl": BOX,
        "long.wrl": f"Group {{ children [\r\n{CLOCK}\r\n{ROUTE}\r\n{filler}]\r\n}}\r\n{filler}DEF a.b Group {{ }}",
    }
    for name, text in texts.items():
        world(text, f"by-git/{name}"), world(text, f"by-fix/{name}")
    ran = vrml("validate", "by-git", "--fix", "--diff", "--jobs", 1)
    assert (ran.exit_code, ran.stderr) == (1, "3 of 4 files would change; 6 faults would be fixed\n")
    assert "G10" not in ran.stdout
    assert Path("by-git/lib.wrl").read_text() == with_header(LIBRARY)
    subprocess.run(["git", "init", "-q"], check=True)
    subprocess.run(["git", "apply", "-p0", "--whitespace=nowarn"], input=ran.stdout_bytes, check=True)
    vrml("validate", "by-fix", "--fix")
    assert all(Path("by-git", name).read_bytes() == Path("by-fix", name).read_bytes() for name in texts)
    assert vrml("validate", "by-git", "--fix", "--diff").exit_code == 0


def test_diff_needs_fix():
    assert vrml("validate", world(BOX), "--diff").exit_code == 2
