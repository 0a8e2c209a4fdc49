"""The View, which is a snapshot of one moment, and the builder that takes it from a world."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from vrmltool.common.diagnostics import CallError, quoted
from vrmltool.common.maths import IDENTITY, unit
from vrmltool.language.scene import Node
from vrmltool.model.geometry import MeshCache
from vrmltool.model.loading import World
from vrmltool.model.snapshot.camera import Camera, CameraRequest, default_camera, viewpoint_of
from vrmltool.model.snapshot.draws import Draws
from vrmltool.model.snapshot.environment import Background, Fog, Navigation, background_of, fog_of, navigation_of
from vrmltool.model.snapshot.focus import aimed
from vrmltool.model.snapshot.framing import frame
from vrmltool.model.snapshot.lights import Light
from vrmltool.model.snapshot.painting import Paints
from vrmltool.model.snapshot.placement import Hierarchy
from vrmltool.model.snapshot.presentation import Presentation, Presenter, Studio
from vrmltool.model.snapshot.selection import Choice, Selection
from vrmltool.model.snapshot.strays import without_strays
from vrmltool.model.snapshot.textures import TextureCache
from vrmltool.model.snapshot.walk import Assets, DrawWalk, Figure, ObstacleWalk

DEFAULT_NAVIGATION = navigation_of(None)
NEARLY_ONE = 0.999
MovieTimes = Callable[[], Mapping[Node, float]]


class BoundNodes(NamedTuple):
    """The built-in node on top of each binding stack (4.6.10)."""

    viewpoint: Node | None = None
    background: Node | None = None
    fog: Node | None = None
    navigation: Node | None = None


@dataclass(frozen=True, eq=False)
class View:
    """All that decides the picture of one moment. A view stays valid while the world moves on.

    Its nodes serve only as identities, for names and for diagnostics. `dataclasses.replace` gives the same moment with
    other draws, lights or background.
    """

    camera: Camera
    draws: Draws
    lights: tuple[Light, ...] = ()  # These shine on every draw. Each draw also has its group's DirectionalLights.
    navigation: Navigation = DEFAULT_NAVIGATION
    background: Background | None = None
    fog: Fog | None = None
    studio: Studio = Studio.NONE  # Renderers obey this. The draws and the lights are always the world's own.
    is_bare_model: bool = False  # The world has no bound Viewpoint and no ROUTE, and the camera is ours to choose.
    blind_viewpoint: Node | None = None  # The bound Viewpoint, if the scene is framed because it sees nothing.
    edges: bool = False  # Whether renderers draw creases and outlines.


def reframed(view: View, request: CameraRequest) -> View:
    """Return the view with its draws framed as the request says, in the studio unless its look is "world".

    The function serves draws that were put together from several worlds.
    """
    studio = Studio.NONE if request.look.style == "world" else Studio.FULL
    subject = without_strays(view.draws)
    camera = frame(subject, request, studio=studio is Studio.FULL) if subject else default_camera(request.size)
    return replace(view, camera=camera.zoomed(request.look.zoom), studio=studio, blind_viewpoint=None)


class ViewBuilder:
    """Takes views of one world, and keeps what lasts between them: meshes, textures and the automatic camera.

    `movie_times` returns how many seconds each MovieTexture is into its movie. Shapes that the `selection` leaves
    out are in no view, and are not framed. The camera follows the parts in `focus`. Methods raise WorldError where
    the scene is past a limit.
    """

    def __init__(
        self,
        world: World,
        request: CameraRequest | None = None,
        movie_times: MovieTimes = dict,
        selection: Selection | None = None,
        focus: Choice | None = None,
        paints: Paints | None = None,
    ) -> None:
        self.request = request or CameraRequest()
        self.movie_times = movie_times
        self.textures = TextureCache(world.files.resolver, world.sink, world.budget)
        self.assets = Assets(world, MeshCache(world.sink, world.budget), self.textures, selection, paints)
        self._focus = focus
        self.hierarchy = Hierarchy(world.scene)
        self.cutter = None
        if cuts := self.request.look.cuts:
            from vrmltool.model.snapshot.cuts.cutter import Cutter

            self.cutter = Cutter([cut.region(self.request.parts.unit) for cut in cuts])
        self._presentation: Presentation | None = None
        # The Viewpoint that was bound when the presentation was decided, and the matrix that its camera had then.
        self._first_viewpoint: Node | None = None
        self._first_pose = IDENTITY
        self._is_framing_stale = False
        self._is_unchanging = False
        self._kept_walk: DrawWalk | None = None

    @cached_property
    def is_static(self) -> bool:
        """Whether the world had no ROUTE when this was first asked."""
        return not any(scope.routes for scope in self.assets.world.scene.scopes())

    @contextmanager
    def unchanging(self) -> Iterator[None]:
        """Let one walk serve several cameras. The caller promises that the scene does not change in the block."""
        was_unchanging = self._is_unchanging
        self._is_unchanging = True
        try:
            yield
        finally:
            if not was_unchanging:
                self._is_unchanging = False
                self._kept_walk = None

    def freeze_framing(self, bound: BoundNodes) -> Presentation:
        """Choose the automatic camera and the lighting from the scene as it is now, unless that has been done."""
        if self._presentation is None:
            self._first_viewpoint = bound.viewpoint
            self._first_pose = self._camera_at(bound.viewpoint).matrix
        if self._presentation is None or self._is_framing_stale:
            draws_for = cache(lambda camera: self._cut(self._walk(camera).draws))
            scene = self.assets.world.scene
            presenter = Presenter(scene, self.request, self._camera_at, draws_for, lambda: self.is_static, self._focus)
            with self.unchanging(), np.errstate(all="ignore"):
                self._presentation = presenter.presentation(self._first_viewpoint)
            self._is_framing_stale = False
        return self._presentation

    def thaw_framing(self) -> None:
        """Let the next `freeze_framing` choose again. It does so for the Viewpoint that was bound the first time."""
        self._is_framing_stale = True

    def camera(self, bound: BoundNodes, eye: Camera | None = None) -> Camera:
        """Return the picture's camera. `eye` is that of a viewer who has left the bound Viewpoint."""
        look = self.request.look
        presentation = self.freeze_framing(bound)
        camera = eye or self._camera_at(bound.viewpoint)
        is_as_at_load = eye is None and bound.viewpoint is self._first_viewpoint
        if presentation.is_blind:
            is_as_at_load &= np.array_equal(camera.matrix, self._first_pose)
        if self._focus:
            camera = self._aimed(self._focus, presentation)
        elif presentation.framing and (is_as_at_load or self.request.must_frame):
            camera = presentation.framing
        elif look.ortho and not camera.orthographic:
            camera = replace(camera, half_size=camera.half_size * presentation.depth, orthographic=True)
        return camera.zoomed(look.zoom)

    def for_measuring(self, camera: Camera) -> Camera:
        """Return the camera for measures and exports, which are of the model and not of its coarser levels.

        That camera sees the finest level of each LOD, unless the user has asked for the world's own camera.
        """
        return replace(camera, sees_finest_levels=self.request.mode != "world")

    def view(self, bound: BoundNodes, camera: Camera | None = None, figures: Sequence[Figure] = ()) -> View:
        """Take a snapshot of the world as it is now, by default through `self.camera(bound)`."""
        with self.unchanging():
            presentation = self.freeze_framing(bound)
            camera = camera or self.camera(bound)
            walk = DrawWalk(self.assets, self.movie_times(), camera, figures) if figures else self._walk(camera)
        with np.errstate(all="ignore"):
            fog = fog_of(bound.fog, self.hierarchy.matrix_of(bound.fog, camera)) if bound.fog else None
            sky = self._background(bound.background, camera) if bound.background else None
        is_bare = bound.viewpoint is None and self.request.mode != "world" and self.is_static
        blind = bound.viewpoint if presentation.is_blind and camera.framed else None
        navigation = navigation_of(bound.navigation)
        draws = self._cut(walk.draws)
        edges = self.request.look.edges
        return View(camera, draws, tuple(walk.lights), navigation, sky, fog, presentation.studio, is_bare, blind, edges)

    def obstacles(self, camera: Camera | None) -> Draws:
        """Return what the viewer can collide with. Each draw's `placement.path()` holds its Collision nodes."""
        return ObstacleWalk(self.assets._replace(selection=None), {}, camera).draws

    def _cut(self, draws: Draws) -> Draws:
        return self.cutter.cut(draws) if self.cutter else draws

    def _aimed(self, focus: Choice, presentation: Presentation) -> Camera:
        """Return the camera on the parts in focus. While none is drawn, it is the one that was chosen at load."""
        framing = presentation.framing or default_camera(self.request.size)
        draws = self._cut(self._walk(None).draws)
        if parts := draws.where(focus.among(draws)):
            with np.errstate(all="ignore"):
                return aimed(framing, parts, draws, self.request, moving=presentation.is_focus_moving)
        if self.is_static and self.request.parts.must_match:
            names = " or ".join(map(quoted, focus.patterns))
            raise CallError(f"nothing of {names} is drawn, so there is nothing to focus on")
        return framing

    def _background(self, node: Node, camera: Camera) -> Background:
        sky = background_of(node, self.hierarchy.matrix_of(node, camera), self.textures)
        if self.request.parts.is_z_up and unit(sky.matrix[:3, 1])[1] > NEARLY_ONE:
            # The zenith goes to the up axis. An author who has turned the Background has seen to that already.
            return sky._replace(matrix=self.request.upright @ sky.matrix)
        return sky

    def _camera_at(self, viewpoint: Node | None) -> Camera:
        if viewpoint is None:
            return default_camera(self.request.size)
        with np.errstate(all="ignore"):
            return viewpoint_of(viewpoint, self.hierarchy.matrix_of(viewpoint)).camera(self.request.size)

    def _walk(self, camera: Camera | None) -> DrawWalk:
        walk = self._kept_walk or DrawWalk(self.assets, self.movie_times(), camera)
        if self._is_unchanging and not walk.is_view_dependent:
            self._kept_walk = walk
        return walk
