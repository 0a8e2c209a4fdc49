"""Records the hierarchy of a running world, frame by frame, as one tree of all that was ever shown."""

from collections.abc import Hashable

import numpy as np

from vrmltool.common.diagnostics.catalogue.running import MISSING_GEOMETRY
from vrmltool.common.maths import FLOAT32_MAX, rotation_between
from vrmltool.formats.writing.job import ExportJob
from vrmltool.formats.writing.tracks import MeshKey, MeshTrack, PoseTrack
from vrmltool.language.scene import Node
from vrmltool.language.schema import Trait
from vrmltool.model.geometry import Attribute, Mesh
from vrmltool.model.snapshot import Draws, Placement
from vrmltool.model.snapshot.camera import Viewpoint, viewpoint_of
from vrmltool.model.snapshot.lights import Light, light_of
from vrmltool.model.snapshot.looks import Appearance, look_of
from vrmltool.model.snapshot.poses import Pose, pose_of, rigid_pose
from vrmltool.model.snapshot.walk import Walk


class Occurrence:
    """One place in the hierarchy of a group, a Shape, a light or a Viewpoint, over all the frames."""

    __slots__ = ("children", "first_values", "node", "poses", "spans", "track")

    def __init__(self, node: Node | None, frame: int, track: MeshTrack | None = None) -> None:
        self.node = node
        self.track = track
        self.first_values: Light | Viewpoint | None = None
        self.poses: PoseTrack | None = None
        self.spans = [frame, frame]  # The first and the last frame of each interval in which it is shown.
        self.children: dict[Hashable, Occurrence] = {}

    def show(self, frame: int) -> None:
        if frame > self.spans[-1] + 1:
            self.spans += (frame, frame)
        self.spans[-1] = frame


Parent = tuple[Occurrence, dict[Node, int]]  # A group, and how often each child has been met in it in this frame.


class Recording(Walk[Parent]):
    """Call `capture` at each of the job's times. Movies stay at the frame that they show at the first."""

    sought = (Trait.SHAPE, Trait.VIEWPOINT, Trait.LIGHT)

    def __init__(self, job: ExportJob) -> None:
        super().__init__(job.simulation.views.assets, job.simulation.views.movie_times())
        self.root = Occurrence(None, 0)
        self.first_of_type: dict[str, Node] = {}  # The first group, texture or unrecorded node of each type.
        self._job = job
        self._frame = -1
        self._tracks: dict[Node, MeshTrack] = {}  # The latest track of each Shape.
        self._kept = self._kept_elements = 0

    def capture(self) -> None:
        """Record the simulation's current moment as the next frame. Raises WorldError past a limit."""
        self._frame += 1
        self._shown: dict[Node, MeshTrack | None] = {}
        self.root.show(self._frame)
        if self._job.is_one_part:
            self._visit_draws(self._job.view.draws)
        else:
            camera = self._job.simulation.camera() if self._frame else self._job.view.camera
            self.run(camera, (self.root, {}), self._job.simulation.avatars(camera))

    def _visit_draws(self, draws: Draws) -> None:
        """Visit only these draws and the groups above them, which takes no walk of the whole scene."""
        states: dict[Placement | None, Parent | None] = {None: (self.root, {})}
        for draw in draws:
            for group in draw.placement.path(states):
                outer = states[group.parent]
                states[group] = self.visit_group(group, outer) if outer else None
            if state := states[draw.placement]:
                self.visit_leaf(draw.shape, draw.placement, state)

    def visit_group(self, group: Placement, outer: Parent) -> Parent | None:
        if not (group.node and group.parent):
            return outer
        if group.matrix is not group.parent.matrix and not np.abs(group.matrix).max() <= FLOAT32_MAX:
            message = "the group is left out: it reaches past the range of a 32-bit float"
            self._sink.report(MISSING_GEOMETRY, group.node.place(), message, lost=True)
            return None
        return self._add(outer, group.node, pose_of(group)), {}

    def visit_leaf(self, node: Node, group: Placement, state: Parent) -> None:
        traits = node.kind.traits
        if Trait.SHAPE in traits:
            if node not in self._shown:
                resolved = self.resolve(node)
                self._shown[node] = self._record_shape(node, *resolved) if resolved else None
            if track := self._shown[node]:
                self._add(state, node, None, track)
        elif Trait.VIEWPOINT in traits:
            viewpoint = viewpoint_of(node, group.matrix)
            self._add_fixed(state, node, rigid_pose(viewpoint.position, viewpoint.orientation), viewpoint)
        elif Trait.LIGHT in traits and (light := light_of(node, group.matrix)):
            turn = rotation_between((0, 0, -1), light.direction)
            self._add_fixed(state, node, rigid_pose(light.location, turn), light)
        else:
            self.first_of_type.setdefault(node.kind.name, node)

    def _add(self, parent: Parent, node: Node, pose: Pose | None, track: MeshTrack | None = None) -> Occurrence:
        """Note that a node is shown in this frame. A Shape becomes another occurrence when it starts a new track."""
        group, uses = parent
        use = uses[node] = uses.get(node, 0) + 1
        if item := group.children.get((node, use, track)):
            item.show(self._frame)
            if pose and item.poses and item.poses.add(self._frame, pose):
                self._kept += 1
        else:
            item = group.children[node, use, track] = Occurrence(node, self._frame, track)
            item.poses = PoseTrack(self._frame, pose) if pose else None
            self._kept += 1
        if self._kept > self._limits.instances:
            raise self._limits.refusal("instances", node.place(), "the number of nodes and keys of animation")
        return item

    def _add_fixed(self, parent: Parent, node: Node, pose: Pose, values: Light | Viewpoint) -> None:
        """Add a light or a Viewpoint, of which only the pose can be animated."""
        item = self._add(parent, node, pose)
        item.first_values = item.first_values or values
        if values != item.first_values:
            self._job.omit(node, f"a {node.kind.name} can only move in glTF: its other changes are left out")

    def _record_shape(self, shape: Node, geometry: Node, mesh: Mesh, appearance: Appearance) -> MeshTrack:
        key = MeshKey(self._frame, mesh)
        track = self._tracks.get(shape)
        look = look_of(mesh, appearance, textured=True)._replace(ambient_intensity=0)  # glTF has no ambient light.
        if appearance.texture and mesh.triangle_count:
            self.first_of_type.setdefault(appearance.texture.node.kind.name, appearance.texture.node)
        if track and track.continues_as(geometry, mesh):
            if look != track.look or _attributes_differ(track.keys[-1].mesh, mesh):
                self._job.omit(shape, "colours and textures do not change in glTF: they stay as they first appear")
            has_grown = track.add(key, self._job.times)
        else:
            has_grown = track is not None
            track = self._tracks[shape] = MeshTrack(geometry, look, appearance.name, key)
        if has_grown:
            self._kept_elements += len(mesh.indices) + len(mesh.unit.points)
            what = "the number of triangles and points in the frames of changing shapes"
            self._limits.check("triangles", self._kept_elements, shape.place(), what)
        return track


def _attributes_differ(before: Mesh, after: Mesh) -> bool:
    """Whether the colours or the given texture coordinates differ between two meshes with the same triangles."""

    def differ(first: Attribute | None, second: Attribute | None) -> bool:
        return bool(first and second and not np.array_equal(before.at_corners(first), after.at_corners(second)))

    if before is after:
        return False
    mapped = after.has_explicit_tex_coords
    return differ(before.colours, after.colours) or (mapped and differ(before.tex_coords, after.tex_coords))
