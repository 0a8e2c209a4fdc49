"""Keeps what changes from frame to frame, with keys only where it changes."""

from array import array
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from vrmltool.common.maths import Floats, Indices
from vrmltool.language.scene import Node
from vrmltool.model.geometry import Mesh
from vrmltool.model.snapshot.looks import Look
from vrmltool.model.snapshot.poses import Pose

LINEAR_TOLERANCE = 1e-7  # A frame needs no key if it is this near to its neighbours' blend, relative to its size.


class PoseTrack:
    """The keys of a pose, which are to be interpolated linearly."""

    __slots__ = ("_keys", "_seen", "latest")

    def __init__(self, frame: int, pose: Pose) -> None:
        self.latest = pose
        self._seen = frame
        self._keys: array[float] | None = None  # Rows of a frame number and a pose, or None while nothing has changed.

    def add(self, frame: int, pose: Pose) -> bool:
        """Record the pose of a frame, and return whether it has changed."""
        changed = pose != self.latest
        if changed:
            if self._keys is None:
                self._keys = array("d")
            if not self._keys or self._keys[-len(pose) - 1] != self._seen:  # It stood still until the previous frame.
                self._keys.extend((self._seen, *self.latest))
            self._keys.extend((frame, *pose))
            self.latest = pose
        self._seen = frame
        return changed

    def keys(self) -> tuple[Indices, Floats]:
        """Return the frame numbers of the keys, and the pose at each."""
        rows = np.array(self._keys or (self._seen, *self.latest), float).reshape(-1, len(self.latest) + 1)
        return rows[:, 0].astype(int), rows[:, 1:]


class MeshKey(NamedTuple):
    frame: int
    mesh: Mesh


class MeshTrack:
    """The meshes of a Shape for as long as it keeps the same triangles, though their points may move."""

    def __init__(self, geometry: Node, look: Look, material_name: str | None, key: MeshKey) -> None:
        self.geometry = geometry
        self.look = look
        self.material_name = material_name
        self.keys = [key]
        self._seen = key.frame

    @property
    def mesh(self) -> Mesh:
        return self.keys[0].mesh

    def continues_as(self, geometry: Node, mesh: Mesh) -> bool:
        last = self.keys[-1].mesh
        same_shape = geometry is self.geometry and mesh.unit is mesh and len(mesh.points) == len(last.points)
        return mesh is last or (same_shape and np.array_equal(mesh.indices, last.indices))

    def add(self, key: MeshKey, times: Sequence[float]) -> bool:
        """Record the mesh of a frame, and return whether that has added to the meshes that are kept."""
        keys, seen = self.keys, self._seen
        self._seen = key.frame
        if key.mesh is keys[-1].mesh:
            return False
        if keys[-1].frame != seen:
            keys.append(keys[-1]._replace(frame=seen))
        if len(keys) > 1 and _is_blend(keys[-2], keys[-1], key, times):
            keys[-1] = key
            return False
        keys.append(key)
        return True


def _is_blend(first: MeshKey, middle: MeshKey, last: MeshKey, times: Sequence[float]) -> bool:
    """Whether linear interpolation from `first` to `last` reproduces `middle`."""
    if not (first.mesh.explicit_normals is middle.mesh.explicit_normals is last.mesh.explicit_normals):
        return False
    share = (times[middle.frame] - times[first.frame]) / (times[last.frame] - times[first.frame])
    blend = first.mesh.points + share * (last.mesh.points - first.mesh.points)
    return bool(np.abs(blend - middle.mesh.points).max() <= LINEAR_TOLERANCE * np.ptp(middle.mesh.box, axis=0).max())
