"""Running one world offline and on its page side by side, until they differ."""

import re
from dataclasses import dataclass, field, replace

import numpy as np

from tests.corpus.pages import values
from tests.corpus.pages.clicks import clicks
from tests.web.likeness import likeness
from vrmltool.common.diagnostics import Sink
from vrmltool.tools.render.pictures import Renderer, picture_of

# No round cycleInterval is a multiple of this step, so no look falls on the jump at the end of a cycle.
STEP = 0.03217
FIRST_TICKS = (10, 42)
TICKS_AFTER_A_CLICK = 15
CAMERA_ON_PAGE = "[...browser.getActiveLayer().getViewpoint().getCameraSpaceMatrix().origin]"
IS_WALKING = "browser.getCurrentViewer() === 'WALK'"
RANDOM = re.compile(r"\brandom\s*\(")


@dataclass
class Finding:
    """The first difference, or the last look if there was none."""

    outcome: str = "agrees"
    detail: str = ""
    pictures: list = field(default_factory=list)  # The page's, and then that of `render`.
    clicks: int = 0
    fields: int = 0  # How many were compared.


def compare(simulation, visit):
    finding = Finding()
    fields = values.compared_fields(simulation.world.scene)
    for tick, occasion in _looks(simulation, visit, finding):
        # 1. Bring both to the same moment.
        simulation.advance((tick - 1) * STEP)
        a_tick_before = values.read_offline(simulation, fields)
        simulation.advance(tick * STEP)
        visit.advance(tick * STEP)

        # 2. Compare the pictures and the values.
        finding.pictures = [visit.picture(), np.asarray(picture_of(simulation))]
        alike = likeness(*finding.pictures)
        on_page = values.read_on_page(visit, fields)
        finding.fields = len(on_page) - on_page.count(None)
        wrong = values.differences(fields, on_page, values.read_offline(simulation, fields), a_tick_before, STEP)
        if alike and not wrong:
            continue

        # 3. Say what differs.
        finding.outcome = "values differ" if alike else "picture differs"
        remarks = wrong[:3] if alike else [str(alike), *wrong[:2]]
        finding.detail = f"{occasion}: {'; '.join(remarks)}"
        if _is_only_a_fall(simulation, visit, finding.pictures[0]):
            finding.outcome = "values differ after a fall" if wrong else "falls under gravity"
        elif _draws_random_numbers(simulation):
            finding.outcome += ", with random numbers"
        break
    return finding


def _looks(simulation, visit, finding):
    for tick in FIRST_TICKS:
        yield tick, f"at {tick * STEP:.2f} s"
    for click in clicks(simulation, visit):
        finding.clicks += 1
        tick += TICKS_AFTER_A_CLICK
        yield tick, f"after {click}"


def _is_only_a_fall(simulation, visit, picture):
    """Offline the viewer never falls. Whether the walker has moved, and `render` shows the same from there."""
    camera = simulation.camera()
    matrix = camera.matrix.copy()
    matrix[:3, 3] = visit.ask(CAMERA_ON_PAGE)
    has_moved = np.linalg.norm(matrix[:3, 3] - camera.position) > 0.005 * camera.scale
    if camera.framed or not has_moved or not visit.ask(IS_WALKING):
        return False
    renderer = Renderer(Sink(), simulation.world.limits)
    return likeness(picture, renderer.draw(simulation.view(replace(camera, matrix=matrix))))


def _draws_random_numbers(simulation):
    """This is a hint for the reader of the sheet, and excuses nothing."""
    for scope in simulation.world.scene.scopes():
        for node in scope.nodes:
            if node.kind.name == "Script" and any(map(RANDOM.search, node["url"])):
                return True
    return False
