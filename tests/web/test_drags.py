"""The drag sensors of a page send what VRML97 says."""

import pytest

from tests.chromium import web_server
from tests.support import write_world
from tests.web.controlled import ControlledVisit
from tests.web.support import publish

WORLD = """Viewpoint { }  Shape { geometry Box { size 4 4 4 } }
DEF Slider PlaneSensor { offset 1 0 0 }
DEF Moved Transform { translation 0 5 0 }
ROUTE Slider.translation_changed TO Moved.translation"""


@pytest.mark.thorough
def test_a_click_moves_nothing_and_a_drag_starts_from_the_offset(browser, tmp_path):
    publish(write_world(tmp_path / "a.wrl", WORLD), tmp_path / "site")
    with web_server(tmp_path / "site") as server, ControlledVisit(browser, f"{server.url}/a.wrl.html") as visit:
        mouse = visit.ready().advance(1).page.mouse
        mouse.click(120, 90)
        assert visit.advance(2).ask("[...node('Moved').translation]") == [0, 5, 0]
        mouse.down()
        visit.advance(3)
        mouse.move(147, 90)  # The face is 8 away, where the 180 pixels of the picture span 6.63.
        assert visit.advance(4).ask("[...node('Moved').translation]") == pytest.approx([2, 0, 0], abs=0.05)
