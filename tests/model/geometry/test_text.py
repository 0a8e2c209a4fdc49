import numpy as np
import pytest

from tests.model.geometry.shapes import built, mesh_of
from vrmltool.common.diagnostics import WorldError
from vrmltool.common.limits import Limits

PITCH = 1233 / 2048  # the advance of every glyph of DejaVu Sans Mono


def text(strings, style="", fields=""):
    return mesh_of(f"Text {{ string [{strings}] fontStyle FontStyle {{ {style} }} {fields} }}")


def shift(strings, style, base="", fields=""):
    """How far a style moves fixed-pitch text of size 2."""
    common = f'family "TYPEWRITER" size 2 {base}'
    return (text(strings, f"{common} {style}", fields).box[0] - text(strings, common, fields).box[0])[:2]


def test_text_is_flat_two_sided_and_stands_on_its_baseline():
    mesh = text('"HE"', "size 10")
    assert not mesh.solid
    assert (mesh.area_vectors()[:, 2] >= 0).all()
    assert mesh.box[0] == pytest.approx((0, 0, 0), abs=0.3)
    assert mesh.box[1, 1:] == pytest.approx((6.62, 0), abs=0.01)  # the height of a capital in Times


@pytest.mark.parametrize("character", "OΘ回ㅇ")
def test_a_letter_has_its_hole(character):
    mesh = text(f'"{character}"')
    assert 0.1 < mesh.area / np.prod(np.ptp(mesh.box, axis=0)[:2]) < 0.6


def test_twelve_faces_differ():
    families, styles = ("SERIF", "SANS", "TYPEWRITER"), ("PLAIN", "BOLD", "ITALIC", "BOLDITALIC")
    areas = np.array([[text('"aЖΩ"', f'family "{f}" style "{s}"').area for s in styles] for f in families])
    assert len(set(areas.ravel())) == 12
    assert (areas[:, 1::2] > 1.2 * areas[:, ::2]).all()


def test_the_first_known_family_is_taken():
    assert text('"a"', 'family ["Nonesuch" "SANS" "SERIF"]').area == text('"a"', 'family "SANS"').area
    assert text('"a"', 'family "Nonesuch"').area == text('"a"').area
    assert text('"a"', 'family "Courier New"').area == text('"a"', 'family "TYPEWRITER"').area


def test_greek_cyrillic_and_cjk_have_glyphs_of_their_own():
    assert len({text(f'"{character}"').area for character in "αЖ日ひ国한א"}) == 7


def test_language_chooses_regional_forms():
    assert text('"骨"', 'language "zh_CN"').area != text('"骨"', 'language "jp"').area


def test_a_character_without_a_glyph_is_reported():
    assert built('Text { string "a\U00013000" }')[1:] == (["missing-glyph"], True)


@pytest.mark.parametrize(
    ("justify", "x", "y"),
    [
        ('"FIRST"', 0, 0),
        ('"MIDDLE"', -3 * PITCH, 0),
        ('"END"', -6 * PITCH, 0),
        ('"BEGIN" "BEGIN"', 0, -1.6),
        ('"BEGIN" "MIDDLE"', 0, 0.9),
        ('"BEGIN" "END"', 0, 3.4),
    ],
)
def test_justify_rows(justify, x, y):
    assert shift('"HHH" "HHH"', f"justify [{justify}]", "spacing 1.5") == pytest.approx((x, y))


@pytest.mark.parametrize(
    ("style", "x", "y"),
    [
        ('justify "MIDDLE"', 0, 3),
        ('justify "END"', 0, 6),
        ('justify ["BEGIN" "MIDDLE"]', -2, 0),
        ('justify ["BEGIN" "END"]', -4, 0),
        ("leftToRight FALSE", -4, 0),
        ("topToBottom FALSE", 0, 6),
    ],
)
def test_justify_columns(style, x, y):
    assert shift('"HHH" "HHH"', style, "horizontal FALSE") == pytest.approx((x, y))


def test_a_column_hangs_from_the_origin():
    (x0, y0, _), (x1, y1, _) = text('"HHH"', "horizontal FALSE").box
    assert 0 < x0 < x1 < 1
    assert -3 < y0 < -2.5 < -0.5 < y1 < 0


def test_directions_of_rows():
    assert shift('"HHH"', "leftToRight FALSE") == pytest.approx((-6 * PITCH, 0))
    assert shift('"H" "H"', "topToBottom FALSE") == pytest.approx((0, 2))
    np.testing.assert_allclose(text('"T."', "leftToRight FALSE").box, text('".T"', 'justify "END"').box)


def test_length_and_max_extent():
    mono = 'family "TYPEWRITER"'
    one = text('"H"', mono).area
    assert text('"HH" "H"', mono, f"length {6 * PITCH}").area == pytest.approx(7 * one)
    assert text('"HHHH" "H"', mono, f"maxExtent {2 * PITCH}").area == pytest.approx(2.5 * one)
    assert text('"HHHH"', mono, "maxExtent 9").area == pytest.approx(4 * one)
    assert text('"HH"', f"{mono} horizontal FALSE", "maxExtent 1").area == pytest.approx(one)


def test_texture_starts_at_the_first_string_in_units_of_size():
    mesh = text('"HH" "H"', 'family "TYPEWRITER" size 2 justify "END"')
    np.testing.assert_allclose(mesh.tex_coords.values, mesh.points[:, :2] / 2 + (2 * PITCH, 0), atol=1e-12)


@pytest.mark.parametrize("strings", ["", '""', '" " "\t"'])
def test_blank_text(strings):
    assert built(f"Text {{ string [{strings}] }}") == (None, [], False)


def test_endless_text_is_refused():
    with pytest.raises(WorldError, match="past the limit"):
        built(f'Text {{ string "{"x" * 100}" }}', Limits(triangles=1000))
