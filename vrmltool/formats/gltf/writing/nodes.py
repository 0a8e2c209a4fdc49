"""Writes the recorded hierarchy as glTF nodes, with their motion."""

from itertools import pairwise

import numpy as np

from vrmltool.common.maths import Indices
from vrmltool.formats.gltf.writing.animation import Animation
from vrmltool.formats.gltf.writing.cameras_and_lights import camera_entry, light_entry
from vrmltool.formats.gltf.writing.document import GltfDocument, Json
from vrmltool.formats.gltf.writing.joining import is_kept_name, join_shapes
from vrmltool.formats.gltf.writing.meshes import MeshWriter
from vrmltool.formats.gltf.writing.transforms import NodeTransform, transform_chain
from vrmltool.formats.writing.job import ExportJob
from vrmltool.formats.writing.recording import Occurrence, Recording
from vrmltool.formats.writing.tracks import MeshTrack, PoseTrack
from vrmltool.model.snapshot.camera import Viewpoint
from vrmltool.model.snapshot.lights import Light, LightKind

UNIT_BOX = np.array(((-1.0, -1, -1), (1, 1, 1)))
DEFAULT_TRANSFORM = {"translation": [0, 0, 0], "rotation": [0, 0, 0, 1], "scale": [1, 1, 1]}


class NodeWriter:
    """Adds the nodes, with their meshes, cameras and animation, to a document. The caller adds `lights` to it."""

    def __init__(self, document: GltfDocument, recording: Recording, job: ExportJob) -> None:
        self.lights: list[Json] = []
        self.animation = Animation(document, job.times)
        self._document = document
        self._nodes = document.lists["nodes"]
        self._recording = recording
        self._job = job
        self._names = job.names
        self._enclosing_everything = _enclosing_everything(recording.root)
        self._bounds = UNIT_BOX if job.view.draws.bounds is None else job.view.draws.bounds
        self._meshes = MeshWriter(document, job.simulation.world.limits)

    def roots(self) -> list[int]:
        """Write all nodes, and return the numbers of the outermost. It recurses, so call it inside `deep_recursion`."""
        join_shapes(self._recording.root, self._name)
        return self._children_of(self._recording.root)

    def _children_of(self, parent: Occurrence) -> list[int]:
        numbers = []
        for child in parent.children.values():
            number = self._add(child, parent)
            if number is not None:
                numbers.append(number)
        return numbers

    def _add(self, item: Occurrence, parent: Occurrence) -> int | None:
        name = self._name(item)
        content = self._content(item, parent)
        if content is None or not (content or item.track or is_kept_name(name)):
            return None
        sole = self._sole_shape(item)
        outer, named, inner = self._chain(item.poses)
        self._nodes[inner] |= content
        if track := sole or item.track:
            self._attach(track, inner)
        if name:
            self._nodes[named]["name"] = name
        comes_and_goes = item.spans != parent.spans and item.first_values is None
        return self._visibility_node(outer, item.spans) if comes_and_goes else outer

    def _name(self, item: Occurrence) -> str | None:
        name = self._names.get(item.node, item.node.name) if item.node else None
        return name or (item.first_values.description if isinstance(item.first_values, Viewpoint) else None)

    def _content(self, item: Occurrence, parent: Occurrence) -> Json | None:
        """Return what the occurrence's innermost node holds, other than a mesh, or None if it is left out."""
        if item.track:
            return {}
        values = item.first_values
        if isinstance(values, Viewpoint):
            entry = camera_entry(values, self._bounds, self._job)
            return {"camera": self._document.add("cameras", entry)}
        if values:
            return self._light(values, item, parent)
        if item.node:
            self._recording.first_of_type.setdefault(item.node.kind.name, item.node)
        if self._sole_shape(item):
            return {"mesh": None}  # `_attach` fills it in.
        children = self._children_of(item)
        return {"children": children} if children else {}

    def _light(self, light: Light, item: Occurrence, parent: Occurrence) -> Json | None:
        node, root = light.node, self._recording.root
        if item.spans != root.spans:
            self._job.omit(node, "glTF lights cannot be switched: they stay as they are at the first time", "on")
        if item.spans[0]:
            return None
        if light.kind is LightKind.DIRECTIONAL and parent not in self._enclosing_everything:
            self._job.omit(node, "a glTF light shines on everything, not only on its own group", "direction")
        self.lights.append(light_entry(light, self._bounds, self._job))
        content: Json = {}
        self._document.extend(content, "KHR_lights_punctual", {"light": len(self.lights) - 1})
        return content

    def _sole_shape(self, group: Occurrence) -> MeshTrack | None:
        """Return the track of a group's only child, if that is a Shape which needs no node of its own."""
        if len(group.children) != 1:
            return None
        (child,) = group.children.values()
        return child.track if child.spans == group.spans and not is_kept_name(self._name(child)) else None

    def _attach(self, track: MeshTrack, number: int) -> None:
        """Put a track's mesh on a node, with the offset and the scale that the mesh needs."""
        mesh, (_, origin, weights) = self._meshes.of(track)
        entry: Json = {"mesh": mesh}
        if origin.any():
            entry["translation"] = origin.tolist()
        if track.mesh.scale != (1, 1, 1):
            entry["scale"] = list(track.mesh.scale)
        holder = self._nodes[number]
        if len(entry) > 1 and "mesh" in holder:  # A group's node keeps the author's transform.
            del holder["mesh"]
            number = self._document.add("nodes", entry)
            holder["children"] = [number]
        else:
            holder |= entry
        if weights is not None:
            self.animation.add(number, "weights", np.array([key.frame for key in track.keys]), weights)

    def _chain(self, poses: PoseTrack | None) -> tuple[int, int, int]:
        """Write a pose as nested nodes. Returns the outermost, the one that takes the name, and the innermost."""
        if poses is None:
            number = self._document.add("nodes", {})
            return number, number, number
        frames, rows = poses.keys()
        base, chain = transform_chain(rows)
        numbers = [self._transform_node(transform, frames) for transform in ([base, *chain] if base else chain)]
        for outer, inner in pairwise(numbers):
            self._nodes[outer]["children"] = [inner]
        return numbers[0], numbers[-len(chain)], numbers[-1]

    def _transform_node(self, transform: NodeTransform, frames: Indices) -> int:
        entry: Json = {}
        number = self._document.add("nodes", entry)
        for path, rows in zip(NodeTransform._fields, transform, strict=True):
            if rows is None:
                continue
            first = rows[0].tolist()
            if first != DEFAULT_TRANSFORM[path]:
                entry[path] = first
            if len(rows) > 1 and (rows != rows[0]).any():
                self.animation.add(number, path, frames, rows)
        return number

    def _visibility_node(self, child: int, spans: list[int]) -> int:
        """Wrap a node in one that scales it to nothing while it is not shown, because glTF cannot hide a node."""
        shown = {0: 0.0}
        for first_frame, last_frame in zip(spans[::2], spans[1::2], strict=True):
            shown[first_frame] = 1.0
            shown[last_frame + 1] = 0.0
        shown.pop(len(self._job.times), None)
        scales = np.repeat(list(shown.values()), 3).reshape(-1, 3)
        number = self._document.add("nodes", {"children": [child], "scale": scales[0].tolist()})
        self.animation.add(number, "scale", np.array(list(shown)), scales, "STEP")
        return number


def _enclosing_everything(group: Occurrence) -> set[Occurrence]:
    """Return the root, and each group below it that has no other group or shape beside it."""
    found = {group}
    while True:
        inner = [child for child in group.children.values() if child.track or child.children]
        if len(inner) != 1:
            return found
        group = inner[0]
        found.add(group)
