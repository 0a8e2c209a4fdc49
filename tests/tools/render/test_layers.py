"""Faces that lie in the very same plane."""

import pytest

from tests.support import VRML1
from tests.tools.render.scenes import draw, glowing, wall

SIGN = wall(glowing("1 0 0"), half=2)
BLUE = glowing("0 0 1")
WALLS = {
    "face": wall(BLUE),
    "vast": wall(BLUE, half=5000),
    "box": f"""Transform {{ translation 0 0 -0.3
        children Shape {{ appearance Appearance {{ {BLUE} }} geometry Box {{ size 40 30 0.6 }} }} }}""",
    "among many": wall(BLUE) + "".join(wall(BLUE, half=0.01 * 1.2**n, z=-1) for n in range(40)),
}


def red_of(text, turn):
    world = f"""Transform {{ translation 31.7 3 7 rotation 0.3 0.8 1 2.1 children [
        Viewpoint {{ }} Transform {{ rotation 1 0.4 0 {turn} children [ {text} ] }} ] }}"""
    return draw(world, size=(160, 120))[:, :, 0]


@pytest.mark.parametrize("turn", [0.3, 0.8, 1.3])
@pytest.mark.parametrize("name", WALLS)
def test_a_sign_covers_its_wall_whichever_comes_first(name, turn):
    alone = red_of(SIGN, turn)
    assert alone.max() == 255
    assert (red_of(WALLS[name] + SIGN, turn) == alone).all()
    assert (red_of(SIGN + WALLS[name], turn) == alone).all()


def test_of_two_of_one_size_the_later_shows():
    tile = f"Transform {{ translation 1 0 0 children {wall(BLUE, half=2)} }}"
    assert (red_of(tile + SIGN, 0.8) == red_of(SIGN, 0.8)).all()


def test_a_transparent_film_covers_a_smaller_face():
    film = wall(glowing("1 0 0", 0.5))
    assert (red_of(film + wall(BLUE, half=2), 0.8) == red_of(film, 0.8)).all()


def test_a_sign_a_millimetre_behind_its_wall_is_hidden():
    assert not red_of(WALLS["among many"] + wall(glowing("1 0 0"), half=0.5, z=-0.001), 0.3).any()


def test_an_orthographic_camera_sees_the_sign_too():
    def red(*faces):
        shapes = "".join(
            f"""Material {{ diffuseColor 0 0 0 emissiveColor {colour} }}
            Coordinate3 {{ point [-{half} -{half} 0, {half} -{half} 0, {half} {half} 0, -{half} {half} 0] }}
            IndexedFaceSet {{ coordIndex [0, 1, 2, 3] }}"""
            for colour, half in faces
        )
        camera = "OrthographicCamera { position 0 0 20 height 8 } Rotation { rotation 1 0.4 0.2 0.9 }"
        return draw(VRML1 + f"Separator {{ {camera} {shapes} }}")[:, :, 0]

    assert (red(("1 0 0", 2), ("0 0 1", 5)) == red(("1 0 0", 2))).all()
