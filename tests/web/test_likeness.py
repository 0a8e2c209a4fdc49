"""A page shows what `render` shows, and the measure of that can fail."""

import numpy as np

from tests.chromium import web_server
from tests.web.controlled import ControlledVisit, rendered
from tests.web.likeness import likeness
from tests.web.support import publish

SLIDING_BOX = """#VRML V2.0 utf8
Viewpoint { } NavigationInfo { type "EXAMINE" }
DEF Slider Transform {
  translation -3 0 0
  children Shape { appearance Appearance { material Material { diffuseColor 1 1 0 } } geometry Box { } }
}
DEF Clock TimeSensor { loop TRUE cycleInterval 4 }
DEF Path PositionInterpolator { key [0 1] keyValue [-3 0 0, 3 0 0] }
ROUTE Clock.fraction_changed TO Path.set_fraction
ROUTE Path.value_changed TO Slider.translation
"""


def test_a_blank_picture_is_not_like_one_with_a_small_object():
    blank = np.zeros((180, 240, 3))
    with_object = blank.copy()
    with_object[75:105, 105:135] = 200
    assert likeness(blank, with_object).of_all > 0.97
    assert not likeness(blank, with_object)
    assert likeness(with_object + 15, with_object)
    assert not likeness(with_object + 25, with_object)


def test_the_page_keeps_to_the_controlled_clock(browser, tmp_path):
    world = tmp_path / "world" / "box.wrl"
    world.parent.mkdir()
    world.write_text(SLIDING_BOX)
    publish(world, tmp_path / "site")
    with web_server(tmp_path / "site") as server, ControlledVisit(browser, f"{server.url}/box.wrl.html") as visit:
        assert likeness(visit.ready().advance(0.5).picture(), rendered(world, "--time", 0.5))
        visit.advance(2.5)
        assert abs(visit.ask("node('Slider').translation.x") - 0.75) < 0.001
        assert likeness(visit.picture(), rendered(world, "--time", 2.5))
        assert not likeness(visit.picture(), rendered(world, "--time", 0.5))
