"""What a page needs to know to open a world as `render` shows it, and to let the visitor move in it."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from vrmltool.common.maths import Floats, Y, Z, compose, rotation_of_matrix, unit
from vrmltool.language.scene import Node
from vrmltool.language.schema import VRML97
from vrmltool.model.snapshot import Camera, Ray, View
from vrmltool.model.snapshot.picking import pick
from vrmltool.model.snapshot.wrappers import wrapped_bindables
from vrmltool.runtime.simulation import Simulation
from vrmltool.tools.render.plan.backdrop import plain_colour
from vrmltool.web.looks import look_of_page

NAVIGATION = VRML97["NavigationInfo"].defaults
EYE_HEIGHT = float(NAVIGATION["avatarSize"][1])
MOST_VIEWPOINTS = 20  # Only so many are asked for the world's vertical and its scale.
MOST_TILT = math.sin(math.radians(20))  # A camera that is rolled or pitched by less than this counts as level.
LOWEST_EYE, HIGHEST_EYE = 0.3, 8.0  # An eye that stands between these heights may be in metres.
SMALLEST_WORLD, LARGEST_WORLD = 5.0, 2000.0  # So may a world whose diagonal is between these.
TINY_WORLD = 0.5  # The standard's avatar is as wide as this.
USUAL_WORLD = 30.0  # A model that is plainly not in metres is walked as if it were this many metres across.
NARROWEST_PLACE = 4  # A place to walk in is at least this many times as wide as the eye is high.
# These heights are fractions of the eye's. A shape that rises less than a step is a part of the ground.
STEP_HEIGHT, TABLE_HEIGHT = 0.01, 0.4
LEAST_TALL_SHARE = 0.1  # Among a person's surroundings, at least this share of the shapes is taller than the person.
SECONDS_TO_CROSS = 100  # Where only its size tells a world's scale, the speed lets the visitor cross it in this time.


def start_of(simulation: Simulation, view: View, speed: float | None = None) -> dict[str, Any]:
    """Return the contents of a page's start file. frame/navigation/state.js says what each value means.

    `speed` is the one that the settings give the world.
    """
    camera = view.camera
    box = view.draws.bounds
    start = {
        "position": camera.position.tolist(),
        "orientation": list(rotation_of_matrix(camera.matrix)),
        "fieldOfView": [2 * math.atan(camera.half_size)],
        "background": list(plain_colour(view)) if view.background is None else [],
        "box": [] if box is None else box.ravel().tolist(),
    }
    for numbers in start.values():
        if not all(map(math.isfinite, numbers)):
            return {}

    bound = simulation.bound
    first = [bound.viewpoint] if bound.viewpoint else []
    viewpoints = list(dict.fromkeys([*first, *simulation.viewpoints()]))[:MOST_VIEWPOINTS]
    is_z_up = simulation.options.parts.is_z_up
    wrapped = wrapped_bindables(simulation.world.scene)
    with np.errstate(all="ignore"):
        seems_z_up = not camera.framed and _suggest_z_up(viewpoints, bound.navigation)
        up = Z if is_z_up or seems_z_up else Y
        walking = _walking(simulation, view, viewpoints, up) if _leaves_walking_open(bound.navigation) else {}
    stated: dict[str, Any] = {"statedSpeed": speed} if speed else {}
    if simulation.options.viewpoint is not None and bound.viewpoint:
        stated["viewpoint"] = _identity_of(bound.viewpoint)
    if simulation.options.look.focus and camera.focus is not None:
        stated["focus"] = camera.focus.tolist()
    return {
        **start,
        **walking,
        **stated,
        **look_of_page(view),
        "framed": camera.framed,
        "up": up.tolist(),
        "isUpStated": is_z_up,
        "wrapped": {kind: depth for kind, (_, depth) in wrapped.items()},
    }


def _identity_of(viewpoint: Node) -> dict[str, Any]:
    """What the player knows a Viewpoint by. Its number would not do, as the player lists them as their files arrive."""
    pose = np.nan_to_num([*viewpoint["position"], *compose(rotation=viewpoint["orientation"])[:3, 2]])
    return {"name": viewpoint.name or "", "description": viewpoint["description"], "pose": pose.tolist()}


def _axes_of(viewpoint: Node) -> Floats:
    """Return the camera's right, top and back as rows, in the coordinate system in which the Viewpoint stands."""
    return compose(rotation=viewpoint["orientation"])[:3, :3].T


def _suggest_z_up(viewpoints: Sequence[Node], navigation: Node | None) -> bool:
    """Whether the Viewpoints are more upright with Z as their vertical than with the standard's Y (6.29)."""

    def uprightness(up: Floats) -> float:
        total = 0.0
        for right, top, _ in map(_axes_of, viewpoints):
            if abs(right @ up) < MOST_TILT:
                total += max(float(top @ up), 0)
        return total

    with_y, with_z = uprightness(Y), uprightness(Z)
    asks_to_walk = navigation is not None and "WALK" in navigation.values.get("type", ())[:1]
    if asks_to_walk and with_y > MOST_TILT:
        return False  # The Viewpoints look up at something.
    return with_z > max(with_y, MOST_TILT)


def _leaves_walking_open(navigation: Node | None) -> bool:
    """Whether the world states no speed and no avatar size. Exporters write out the defaults, which state nothing."""
    if navigation is None:
        return True
    sizes = zip(navigation["avatarSize"], NAVIGATION["avatarSize"], strict=False)
    has_usual_size = all(math.isclose(size, usual, rel_tol=1e-3) for size, usual in sizes)
    return has_usual_size and navigation["speed"] == NAVIGATION["speed"]


def _walking(simulation: Simulation, view: View, viewpoints: Sequence[Node], up: Floats) -> dict[str, float]:
    """Return a speed and a factor for the avatar's size, if the world is plainly not in metres."""
    if view.draws.bounds is None:
        return {}
    low, high = view.draws.bounds
    diagonal = float(np.linalg.norm(high - low)) / view.camera.scale
    if view.camera.framed:
        return _walking_in_model(diagonal)

    # 1. Measure how high the Viewpoints stand. One at a person's height settles that the world is in metres.
    level_heights = []
    for viewpoint in viewpoints:
        camera = simulation.camera_at(viewpoint)
        camera_up = _axes_of(viewpoint) @ up
        world_up = up if simulation.options.parts.is_z_up else camera.matrix[:3, :3] @ camera_up
        height = _height_above_ground(camera, world_up, view)
        if height is None:
            continue
        if LOWEST_EYE <= height <= HIGHEST_EYE:
            return {}
        is_level = abs(camera.matrix[:3, 2] @ world_up) < MOST_TILT
        if is_level and (height < LOWEST_EYE or _stands_among_shapes(camera, world_up, height, view)):
            level_heights.append(height)

    # 2. Take the first Viewpoint that is not far above the lowest as a person's eye. In a world of a usual size, a very
    # low one only stands on something.
    is_small = diagonal < SMALLEST_WORLD
    heights = [height for height in level_heights if (height < LOWEST_EYE) == is_small]
    for height in heights:
        if height <= 2 * min(heights) and NARROWEST_PLACE * height <= diagonal:
            return {"avatarScale": height / EYE_HEIGHT, "speed": height / EYE_HEIGHT}

    # 3. Without such an eye, only the world's size is left. A large one may be a landscape in metres.
    if diagonal < TINY_WORLD:
        return _walking_in_model(diagonal)
    if LARGEST_WORLD < diagonal < math.inf:
        return {"speed": diagonal / SECONDS_TO_CROSS}
    return {}


def _stands_among_shapes(camera: Camera, up: Floats, height: float, view: View) -> bool:
    """Whether the shapes are as tall beside this eye as they are beside a person. A view from the air is above them."""
    # A shape whose box holds the eye may be a range of hills or a dome of sky, which tell nothing of the scale.
    low, high = view.draws.spans(np.eye(3))
    holds_eye = ((low < camera.position) & (camera.position < high)).all(axis=1)
    up = unit(up)
    tops = view.draws.spans(up[None])[1][~holds_eye, 0]
    eye = height * camera.scale
    ground = camera.position @ up - eye
    heights = (tops - ground) / eye
    heights = heights[heights > STEP_HEIGHT]
    if not len(heights):
        return False
    return bool(np.mean(heights >= TABLE_HEIGHT) > 0.5 and np.mean(heights >= 1) >= LEAST_TALL_SHARE)


def _walking_in_model(diagonal: float) -> dict[str, float]:
    """A model is seen from far outside, so the visitor has a long way to go at any scale."""
    if not 0 < diagonal < math.inf:
        return {}
    speed = diagonal / 10
    if SMALLEST_WORLD <= diagonal <= LARGEST_WORLD:
        return {"speed": speed}
    return {"speed": speed, "avatarScale": diagonal / USUAL_WORLD}


def _height_above_ground(camera: Camera, up: Floats, view: View) -> float | None:
    """The height is in the units of the camera's Viewpoint, as NavigationInfo's lengths are."""
    if not np.isfinite(camera.matrix).all():
        return None
    ground = pick(view.draws, Ray(camera.position, -unit(up)))
    return ground.distance / camera.scale if ground else None
