"""`--fix`, `upgrade` and `save` keep what a world means, or say that they could not."""

import tempfile
import warnings
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import vrmltool
from tests.support import VRML1, VRML97, load, vrml, write_world
from vrmltool.model.loading.url_targets import targets
from vrmltool.runtime.scripting import simulate
from vrmltool.runtime.simulation import RunOptions

PARTS = "PROTO LegL [ field SFFloat posX 0 eventIn SFBool go ] { Shape { geometry Box { } } }\n"


def fixed(tmp_path, text):
    world = write_world(tmp_path / "a.wrl", text)
    vrml("validate", "--fix", world)
    return world.read_text().removeprefix(VRML97)


@pytest.mark.parametrize(
    "text",
    [
        PARTS + "LegR { }",
        PARTS + "legL { }",
        PARTS + "LegL { posY 3 }",
        PARTS + "DEF L LegL { }\nDEF T TimeSensor { }\nROUTE T.isActive TO L.Go",
        "Shape { geometry Bone { } }",
        "Shape { geometry Cones { } }\nPROTO Cones [ ] { Box { } }",
    ],
)
def test_an_authors_name_is_not_mended_by_likeness(tmp_path, text):
    assert fixed(tmp_path, text) == text
    ran = vrml("upgrade", tmp_path / "a.wrl")
    assert (ran.exit_code, ran.stdout.split()[3:], "did you mean" in ran.stderr) == (1, text.split(), True)


@pytest.mark.parametrize("written", ["\u201ca #b\u201d", "'a #b'", "\u2018a #b\u2019", '\u201ea #b"'])
def test_wrong_quotation_marks_are_replaced(tmp_path, written):
    text = "WorldInfo { title %s info [ %s %s ] }"
    assert fixed(tmp_path, text % ((written,) * 3)) == text % (('"a #b"',) * 3)


@pytest.mark.parametrize(
    ("written", "meant"), [("2 .5.25", (2, 0.5, 0.25)), ("1-.5.5", (1, -0.5, 0.5)), ("1.5.5e1.25", (1.5, 5, 0.25))]
)
def test_numbers_that_run_together_are_parted(written, meant):
    ran = vrml(
        "upgrade",
        "-",
        stdin=f"{VRML97}Shape {{ geometry PointSet {{ coord DEF C Coordinate {{ point [ {written} 7 8 9 ] }} }} }}",
    )
    assert (ran.exit_code, load(ran.stdout).scene.names["C"]["point"].tolist()) == (0, [list(meant), [7, 8, 9]])


@pytest.mark.parametrize(
    ("text", "original"),
    [
        ("Transform { translation 1 nan 3 }", "1 nan 3"),
        ("Transform { translation 1.0001.000 2 }", "1.0001.000"),
        ("Transform { translation 1 2.5.5 4 }", "2.5.5 4"),
        ("Transform { translation 1 2 }", "1 2"),
        ("Group { } translation 1 2 3", "translation 1 2 3"),
        ("Group { children [ Group { }", "children [ Group { }"),
        ("Script { field SFFloat size }", "SFFloat size"),
        ("Shape { geometry PointSet { coord Coordinate { point [ 1 2 3 4 ] } } }", "1 2 3 4"),
        ("Shape { appearance Appearance { texture PixelTexture { image 1 1 1 7 8 } } }", "1 1 1 7 8"),
        (VRML1 + "Material { diffuseColor 1 0 } Cube { }", "diffuseColor 1 0"),
        (VRML1 + "Cube { colour 1 }", "'colour'"),
    ],
)
def test_a_value_that_is_guessed_or_dropped_gets_a_comment_and_exit_1(tmp_path, text, original):
    ran = vrml("upgrade", write_world(tmp_path / "a.wrl", text))
    assert ran.exit_code == 1
    assert any(line.strip().startswith("# upgrade:") and original in line for line in ran.stdout.splitlines())


@pytest.mark.parametrize("opening", ['EXTERNPROTO P [] "p.wrl"', 'Anchor { url "a" children [ ] }'])
def test_stray_closing_marks_swallow_nothing(tmp_path, opening):
    world = write_world(
        tmp_path / "a.wrl", f"{opening}\nShape {{ geometry Box {{}} }}\nShape {{ geometry Box {{}} }}\n]}}"
    )
    assert [finding.location.line for finding in vrmltool.validate(world, select=["unbalanced"])] == [5]
    assert "24" in vrml("info", "-", stdin=vrml("upgrade", world).stdout).stdout


@dataclass(frozen=True)
class Part:
    """A coloured triangle that links to a file, with a viewpoint that another link names."""

    name: str
    colour: tuple
    apex: tuple
    file: str

    def text(self, number, vrml1):
        colour, apex = (
            " ".join(f"{number:g}".replace("0.", ".") for number in row) for row in (self.colour, self.apex)
        )
        points, view = f"point [ 0 0 0, 1 0 0, {apex} ]", f"{{ position 0 0 {number} }}"
        if vrml1:
            return (
                f"Separator {{\n  DEF {self.name} PerspectiveCamera {view}\n"
                f'  WWWAnchor {{ name "#{self.name}" Info {{ }} }}\n'
                f'  WWWAnchor {{\n    name "{self.file}"\n    Material {{ diffuseColor {colour} }}\n'
                f"    Coordinate3 {{ {points} }}\n    IndexedFaceSet {{ coordIndex [ 0, 1, 2, -1 ] }}\n  }}\n}}\n"
            )
        return (
            f'DEF {self.name} Viewpoint {view}\nAnchor {{ url "#{self.name}" }}\n'
            f'Anchor {{\n  url "{self.file}"\n  children [\n    Shape {{\n'
            f"      appearance Appearance {{ material Material {{ diffuseColor {colour} }} }}\n"
            f"      geometry IndexedFaceSet {{\n        coord Coordinate {{ {points} }}\n"
            f"        coordIndex [ 0, 1, 2, -1 ]\n      }}\n    }}\n  ]\n}}\n"
        )


FILES = ("page.html", "sub dir/next.wrl", "../up.txt")
FRACTIONS = st.tuples(*[st.sampled_from([0.25, 0.5, 0.75])] * 3)
A_PART = st.builds(Part, st.sampled_from(["V", "V_2", "2nd", "Room_1"]), FRACTIONS, FRACTIONS, st.sampled_from(FILES))
# Slips with one evident meaning, as what is right and what is written in its place.
SLIPS = [
    ("diffuseColor", "difuseColor"),
    ("Material", "material"),
    ("IndexedFaceSet", "IndexedFacSet"),
    (".5 .", ".5."),
    ('"page.html"', "\u201cpage.html\u201d"),
    ("\n}\n", "\n}\n}\n"),
    ("\n}\n", "\n}\n]}\n"),
    ("-1 ]", "-1"),
    ("\n", "\r\n"),
    ("Room_1", "Room.1"),
]
# Faults that cost a value.
HARMS = [("0 0 0,", "0 nan 0,"), ("1 0 0,", "1 0,"), ("diffuseColor .", "diffuseColor 1 ."), ("0, 1, 2", "0, 1, 2.5")]


def meaning(path):
    """The triangles with their colours, and what each Anchor leads to."""
    world = load(path, vrmltool.model.loading.ReadOptions(root=path.parents[2]))
    with simulate(world, RunOptions()) as simulation:
        triangles = [
            (
                draw.mesh.points[draw.mesh.indices].round(5).tolist(),
                draw.shape.node_at("appearance")["material"]["diffuseColor"],
            )
            for draw in simulation.view().draws
        ]
    links = [
        world.scene.names[node["url"][0][1:]]["position"][2]
        if node["url"][0][0] == "#"
        else targets(world.files.resolver, node)[0].path
        for node in world.scene.nodes
        if node.kind.name == "Anchor"
    ]
    return triangles, links


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(
    st.lists(A_PART, min_size=1, max_size=3),
    st.booleans(),
    st.lists(st.sampled_from(SLIPS), max_size=2, unique=True),
    st.none() | st.sampled_from(HARMS),
)
def test_triangles_colours_and_links_are_kept(parts, vrml1, slips, harm):
    text = (VRML1 if vrml1 else VRML97) + "".join(part.text(number, vrml1) for number, part in enumerate(parts))
    for right, wrong in [*filter(None, [harm]), *slips]:
        text = text.replace(right, wrong, -1 if right == "Room_1" else 1)
    with tempfile.TemporaryDirectory() as scratch, warnings.catch_warnings():
        warnings.simplefilter("ignore", vrmltool.LossWarning)
        top = Path(scratch).resolve()
        world = write_world(top / "site" / "in" / "a.wrl", text)
        for name in FILES:
            write_world(world.parent / name, "")
        read = meaning(world)
        last_of = {part.name: number for number, part in enumerate(parts)}
        if not harm:
            assert read[0] == [([[[0, 0, 0], [1, 0, 0], list(part.apex)]], part.colour) for part in parts]
        assert read[1] == [
            target for part in parts for target in (last_of[part.name], (world.parent / part.file).resolve())
        ]

        upgraded, saved = top / "out" / "b" / "upgraded.wrl", top / "out" / "c" / "saved.wrl"
        status = vrml("upgrade", world, "-o", upgraded, "--root", top).exit_code
        assert (status, "# upgrade:" in upgraded.read_text()) == (bool(harm), bool(harm))
        vrmltool.load(world, root=top).save(saved)
        vrml("validate", "--fix", world, "--root", top)
        assert [meaning(version) for version in (upgraded, saved, world)] == [read] * 3
