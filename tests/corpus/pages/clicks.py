"""Choosing the clicks on a world's sensors, and making them offline and on the page."""

from vrmltool.common.maths import transform_points
from vrmltool.language.schema import Trait
from vrmltool.runtime.simulation.input.targeting import Targeting
from vrmltool.runtime.simulation.options import Hover

MOST_CLICKS = 4
MOST_TRIED = 24  # Each sensor that is tried costs a search through the scene.
NEIGHBOURS = [(0, 0), (-2, 0), (2, 0), (0, -2), (0, 2)]  # A pixel at the edge of a sensor might miss it on the page.

TOUCH_BY_NAME = """names => {
  const browser = document.getElementById("player").browser;
  const sensors = names.map(name => browser.currentScene.getNamedNode(name).getValue());
  const cascade = send => {
    browser.advanceOnlyTime();
    sensors.forEach(send);
    browser[Symbol.for("X_ITE.X3DRoutingContext.processEvents")]();
  };
  cascade(sensor => { sensor._isOver = true; });
  cascade(sensor => sensor.set_active__(true));
  cascade(sensor => sensor.set_active__(false));
  cascade(sensor => { if (sensor._isOver.getValue()) sensor._isOver = false; });
}"""


def clicks(simulation, visit):
    """Click one sensor after another, and yield a few words on each. Anchors would leave the page, and are left alone.

    A sensor in the picture is clicked with the mouse. A TouchSensor elsewhere gets the events of a click by its name.
    """
    sensors = [node for node in simulation.clickable() if Trait.ANCHOR not in node.kind.traits]
    clicked = set()
    count = 0
    has_used_mouse = False
    targeting = None
    for sensor in sensors[:MOST_TRIED]:
        if sensor in clicked or count == MOST_CLICKS:
            continue
        view = simulation.view()
        targeting = targeting or Targeting(simulation.views.hierarchy, view.draws, view.camera)
        aim = targeting.at_node(sensor)
        if not aim.hit or any(Trait.ANCHOR in node.kind.traits for node in aim.sensors):
            continue
        label = simulation.names.label(sensor)
        if pixel := _pixel_on(aim, targeting, view.camera):
            simulation.click(pixel)
            visit.page.mouse.click(pixel[0] + 0.5, pixel[1] + 0.5)
            has_used_mouse = True
        elif all(_is_named_touch_sensor(node, simulation) for node in aim.sensors):
            simulation.click(sensor)
            simulation.perform(Hover(simulation.time, None))
            if has_used_mouse:
                visit.ask("browser.removeHit(browser.getHit())")
            visit.page.frames[1].evaluate(TOUCH_BY_NAME, [node.name for node in aim.sensors])
        else:
            continue
        clicked.update(aim.sensors)
        count += 1
        targeting = None
        yield f"a click on {label}"


def _is_named_touch_sensor(node, simulation):
    return node.kind.name == "TouchSensor" and simulation.world.scene.names.get(node.name) is node


def _pixel_on(aim, targeting, camera):
    x, y, z = transform_points(camera.from_world, aim.hit.point)
    if z >= 0:
        return None
    half_width, half_height = camera.half_sizes * (1 if camera.orthographic else -z)
    width, height = camera.size
    column, row = int((1 + x / half_width) / 2 * width), int((1 - y / half_height) / 2 * height)
    if not (2 <= column < width - 2 and 2 <= row < height - 2):
        return None
    if all(targeting.at_pixel(column + right, row + down).sensors == aim.sensors for right, down in NEIGHBOURS):
        return column, row
    return None
