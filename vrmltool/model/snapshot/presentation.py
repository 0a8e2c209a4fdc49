"""Decides how a world is shown: through its own Viewpoint or a framing camera, and in its own light or the studio's.

A *part* is a file made mostly of face sets, with no light, no ROUTE and no Viewpoint that sees anything. Nobody chose
how it should be seen, so it gets the studio look. Everything else keeps the standard's lighting.
"""

from collections.abc import Callable
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np

from vrmltool.common.maths import Floats, box_of
from vrmltool.language.scene import Node, Scene
from vrmltool.language.schema import Trait
from vrmltool.model.snapshot.camera import Camera, CameraRequest
from vrmltool.model.snapshot.draws import Draws
from vrmltool.model.snapshot.framing import NO_POINTS, frame, looking_at
from vrmltool.model.snapshot.motion import Motion, motion_of
from vrmltool.model.snapshot.selection import Choice
from vrmltool.model.snapshot.strays import without_strays
from vrmltool.model.snapshot.visibility import sees_anything, shows_well, wholly_seen

# The default view is kept if the scene spans this fraction of the picture's shorter side, as a default Box does.
SMALLEST_SCENE = 0.23
SMALLEST_MOVING_SCENE = 0.05  # A scene may be this small if it needs the room to move in.
MOST_ROOM = 8  # Framing allows for motion over no more than this many times the width of the scene at rest.
WIDE_MOTION = 0.5  # Motion needs the room of the default view if it spans this fraction of the picture.
LINES_PER_TRIANGLE = 4  # A part may have this many line segments and points for each triangle, as CAD's edges are.
USUAL_DEPTH = 10.0  # The default view is this far from the origin.
MOST_VIEWPOINTS = 20  # A file with more has had an author, whatever they see.


class Studio(IntEnum):
    """How much of the studio look a picture gets."""

    NONE = 0
    LIGHTS = 1  # A key, a fill and a back light replace the world's lights and the headlight.
    FULL = 2  # Materials are also toned for those lights, and the background is light unless the world has its own.


class Presentation(NamedTuple):
    """What is decided once, at load, so that the camera does not follow what moves."""

    studio: Studio = Studio.NONE
    framing: Camera | None = None  # This camera takes the place of the world's own camera.
    is_blind: bool = False  # Whether the reason is that the bound Viewpoint sees nothing.
    depth: float = USUAL_DEPTH  # At this distance the world's own camera keeps its scale when it is made orthographic.
    is_focus_moving: bool = False  # Whether the world itself may move the parts that are in focus.


class Presenter:
    """Makes the decision for one world as it is now.

    `camera_at` gives a Viewpoint's camera, or the default view for None. `draws_for` gives what is drawn for a camera,
    or for a framing one if given None. `is_static` says that the world has no ROUTE. `focus` has the parts
    that the user wants framed.
    """

    def __init__(
        self,
        scene: Scene,
        request: CameraRequest,
        camera_at: Callable[[Node | None], Camera],
        draws_for: Callable[[Camera | None], Draws],
        is_static: Callable[[], bool],
        focus: Choice | None = None,
    ) -> None:
        self._scene = scene
        self._request = request
        self._camera_at = camera_at
        self._draws_for = draws_for
        self._is_static = is_static
        self._focus = focus

    def presentation(self, viewpoint: Node | None) -> Presentation:
        """Decide, given the bound Viewpoint. The scene is walked only if the answer depends on it."""
        request = self._request
        own = self._camera_at(viewpoint)
        if self._focus:
            return self._focused(self._focus)
        if request.must_frame:
            return self._framed(None)
        if request.keeps_own_camera:
            return self._through(own)
        if request.has_selection:
            return self._through(own) if self._stands_among_shapes(own) else self._framed(None)
        if viewpoint is None:
            return self._through(own) if self._default_view_will_do(own) else self._framed(None)
        if self._is_static():
            draws = self._draws_for(own)
            if draws and not sees_anything(own, draws):
                return self._framed(own)._replace(is_blind=True)
        return self._through(own)

    def _through(self, own: Camera) -> Presentation:
        studio = Studio.FULL if self._request.look.style == "studio" else Studio.NONE
        if not self._request.look.ortho:
            return Presentation(studio)
        draws = self._draws_for(own)
        centres = draws.boxes[0][draws.within(own.planes())]
        depths = np.abs((centres - own.position) @ own.matrix[:3, 2])
        median_depth = float(np.median(depths)) if len(depths) else 0
        return Presentation(studio, depth=median_depth or USUAL_DEPTH)

    def _framed(self, blind: Camera | None) -> Presentation:
        """Frame the scene. If that is because of a Viewpoint that sees nothing, `blind` is its camera."""
        studio, subject = self._studio, self._subject
        if not subject:
            return Presentation(studio)
        preferred = self._as_meant(blind) if blind and studio is not Studio.FULL else None
        camera = frame(
            subject, self._request, studio=studio is Studio.FULL, preferred=preferred, swept=self._motion.swept
        )
        return Presentation(studio, camera)

    def _focused(self, focus: Choice) -> Presentation:
        """Choose the direction from which the parts are seen. The camera is aimed at them anew in each picture."""
        draws = self._draws_for(None)
        parts = draws.where(focus.among(draws))
        if not parts:  # They may be shown later.
            return self._framed(None)._replace(is_focus_moving=True)
        motion = Motion() if self._is_static() else motion_of(self._scene, parts)
        camera = frame(without_strays(parts), self._request, studio=self._studio is Studio.FULL)
        return Presentation(self._studio, camera, is_focus_moving=len(motion.swept) > 0)

    def _as_meant(self, blind: Camera) -> Camera | None:
        """Guess the view that a blind Viewpoint was meant to give, since the world's lights were set for that."""
        inverted = blind.matrix.copy()
        inverted[:3, :3] = blind.matrix[:3, :3].T  # VTK writes the inverse of its camera's orientation.
        candidates = (blind.moved(inverted), looking_at(self._subject, blind, self._request))
        for candidate in candidates:
            if sees_anything(candidate, self._subject):
                return candidate
        return None

    @cached_property
    def _subject(self) -> Draws:
        return without_strays(self._draws_for(None))

    @cached_property
    def _motion(self) -> Motion:
        """The subject's motion, unless it goes so far that making room for it would leave the subject a speck."""
        if self._is_static() or self._subject.bounds is None:
            return Motion()
        motion = motion_of(self._scene, self._draws_for(None))
        at_rest = _width(self._subject.bounds)
        in_all = _width(np.vstack((self._subject.bounds, motion.swept)))
        return Motion(NO_POINTS, False) if 0 < MOST_ROOM * at_rest < in_all else motion

    @cached_property
    def _studio(self) -> Studio:
        look = self._request.look
        if look.style == "studio":
            return Studio.FULL
        if look.style == "world" or self._request.mode == "world":
            return Studio.NONE
        if self._is_static() and _is_mostly_face_sets(self._draws_for(None)) and self._has_no_author():
            return Studio.FULL
        # A cut is mostly seen from a corner, where a headlight gives a box's inner and outer faces all one shade.
        needs_lights = look.is_oblique or bool(look.cuts)
        return Studio.LIGHTS if needs_lights and not self._nodes_with(Trait.LIGHT) else Studio.NONE

    def _has_no_author(self) -> bool:
        """Whether the file has no light, and no Viewpoint that was chosen for what is now drawn."""
        if self._nodes_with(Trait.LIGHT):
            return False
        viewpoints = [] if self._request.has_selection or self._focus else self._nodes_with(Trait.VIEWPOINT)
        if len(viewpoints) > MOST_VIEWPOINTS:
            return False
        return not any(sees_anything(self._camera_at(viewpoint), self._draws_for(None)) for viewpoint in viewpoints)

    def _nodes_with(self, trait: Trait) -> list[Node]:
        nodes = []
        for scope in self._scene.scopes():
            nodes += [node for node in scope.nodes if trait in node.kind.traits]
        return nodes

    def _stands_among_shapes(self, camera: Camera) -> bool:
        """Whether the viewer is inside the scene's box, as in a room whose ceiling is hidden."""
        draws = self._draws_for(camera)
        if draws.bounds is None or (camera.position < draws.bounds[0]).any():
            return False
        return bool((camera.position <= draws.bounds[1]).all()) and sees_anything(camera, draws)

    def _default_view_will_do(self, camera: Camera) -> bool:
        request = self._request
        if request.look.ortho or request.parts.is_z_up or self._studio is Studio.FULL:
            return False
        if any(root.kind.name == "Avatar" for root in self._scene.roots):
            return False  # blaxxun's avatars were made to be seen in other worlds, and never from the default view.
        draws = self._draws_for(camera)
        draws = self._subject if draws is self._draws_for(None) else without_strays(draws)
        if not draws:
            return False
        swept, is_foreseen = self._motion
        planes = camera.planes()
        moves_out = is_foreseen and (swept @ planes[:, :3].T + planes[:, 3] > 0).any()
        if moves_out and wholly_seen(camera, draws).all():
            return False
        height = 2 * camera.half_size * camera.position[2]
        needs_room = not is_foreseen or (len(swept) and _width(swept[:, :2]) > WIDE_MOTION * height)
        return shows_well(camera, draws, SMALLEST_MOVING_SCENE if needs_room else SMALLEST_SCENE)


def _width(points: Floats) -> float:
    """Return the longest side of the points' box."""
    low, high = box_of(points)
    return float((high - low).max())


def _is_mostly_face_sets(draws: Draws) -> bool:
    """Whether most of the shapes that have faces are IndexedFaceSets, and lines and points do not outweigh them."""
    face_sets = [draw for draw in draws if draw.geometry.kind.name == "IndexedFaceSet"]
    line_and_point_counts = [len(draw.mesh.indices) for draw in draws if not draw.mesh.triangle_count]
    if 2 * len(face_sets) <= len(draws) - len(line_and_point_counts):
        return False
    return sum(line_and_point_counts) <= LINES_PER_TRIANGLE * sum(draw.mesh.triangle_count for draw in face_sets)
