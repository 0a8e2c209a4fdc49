"""Joins the Shapes of one part and material, because CAD programs write one for each face and each is a draw call.

Only Shapes that share their coordinate system are joined, so no point is transformed and no winding changes. Their
meshes must also be used together wherever they are used, so that each is still written once.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from typing import NamedTuple

import numpy as np

from vrmltool.common.maths import NO_ROTATION, box_of
from vrmltool.formats.writing.recording import Occurrence
from vrmltool.formats.writing.tracks import MeshTrack
from vrmltool.model.geometry import Mesh
from vrmltool.model.geometry.vertices import origin_for
from vrmltool.model.snapshot.poses import ROTATION, SCALE, TRANSLATION

SERIAL_NAME = re.compile(r"(TXFM|SHAPE)_\d+")  # KiCad gives such a name to every Transform and to every face.
MOST_VERTICES = 0xFFFE  # More would need indices of twice the size.
SMALLEST_SHARE = 2**-14  # Beside coordinates larger than this allows, float32 would round a mesh by over 1/1000.

NameOf = Callable[[Occurrence], str | None]


class JoinedTrack(MeshTrack):
    """Several meshes that never change, with the look of the first."""

    def __init__(self, first: MeshTrack, meshes: tuple[Mesh, ...]) -> None:
        super().__init__(first.geometry, first.look, first.material_name, first.keys[0])
        self.meshes = meshes


class ShapeUse(NamedTuple):
    """One occurrence of a Shape."""

    track: MeshTrack
    parent: Occurrence
    key: Hashable  # Its key among the parent's children.
    part: Occurrence  # The nearest occurrence, from the Shape up, that has to stay a node.


def is_kept_name(name: str | None) -> bool:
    """Whether a name is reason enough for a node. A serial name is not, though it still names a part for `--only`."""
    return name is not None and name != "" and not SERIAL_NAME.fullmatch(name)


def join_shapes(root: Occurrence, name_of: NameOf) -> None:
    """Replace the Shapes that can be joined by one occurrence in their part. The groups between may be left empty."""
    uses = _uses_by_mesh(root, name_of)
    companions: dict[Hashable, list[Mesh]] = defaultdict(list)
    for mesh, mesh_uses in uses.items():
        places = tuple((use.part, use.track.look, use.track.material_name) for use in mesh_uses)
        companions[mesh.topology, places].append(mesh)
    for meshes in companions.values():
        if len(meshes) > 1:
            for batch in _batches(_precise_together(meshes)):
                if len(batch) > 1:
                    _join(batch, uses)


def _uses_by_mesh(root: Occurrence, name_of: NameOf) -> dict[Mesh, list[ShapeUse]]:
    uses: dict[Mesh, list[ShapeUse]] = defaultdict(list)

    def visit(group: Occurrence, part: Occurrence) -> None:
        for key, child in group.children.items():
            needs_node = is_kept_name(name_of(child)) or child.spans != group.spans or not _is_in_place(child)
            if child.track:
                own_part = child if needs_node or not _can_join(child.track) else part
                uses[child.track.mesh.unit].append(ShapeUse(child.track, group, key, own_part))
            else:
                visit(child, child if needs_node else part)

    visit(root, root)
    return uses


def _is_in_place(item: Occurrence) -> bool:
    """Whether the occurrence has its parent's coordinate system at all times."""
    if item.poses is None:
        return True
    pose = item.poses.latest
    is_turned = pose[ROTATION][3] != NO_ROTATION[3]
    if any(pose[TRANSLATION]) or is_turned or pose[SCALE] != (1, 1, 1):
        return False
    frames, _ = item.poses.keys()
    return len(frames) == 1


def _can_join(track: MeshTrack) -> bool:
    """Primitives share one mesh under a scale, and viewers sort what is transparent by its node."""
    look = track.look
    is_opaque = look.opacity == 1 and (look.texture is None or look.texture.is_opaque)
    return is_opaque and len(track.keys) == 1 and track.mesh.unit is track.mesh


def _precise_together(meshes: list[Mesh]) -> list[Mesh]:
    """Return the meshes that keep their detail when all are measured from one origin."""
    boxes = np.array([mesh.box for mesh in meshes], float)
    origin = origin_for(box_of(boxes.reshape(-1, 3)))
    reaches = np.abs(boxes - origin).max(axis=(1, 2))
    sizes = np.ptp(boxes, axis=1).max(axis=1)
    return [mesh for mesh, is_precise in zip(meshes, sizes >= SMALLEST_SHARE * reaches, strict=True) if is_precise]


def _batches(meshes: list[Mesh]) -> Iterator[tuple[Mesh, ...]]:
    batch: list[Mesh] = []
    total = 0
    for mesh in meshes:
        most_vertices = max(mesh.indices.size, len(mesh.points))
        if batch and total + most_vertices > MOST_VERTICES:
            yield tuple(batch)
            batch, total = [], 0
        batch.append(mesh)
        total += most_vertices
    yield tuple(batch)


def _join(meshes: tuple[Mesh, ...], uses: dict[Mesh, list[ShapeUse]]) -> None:
    for mesh in meshes:
        for use in uses[mesh]:
            del use.parent.children[use.key]
    for use in uses[meshes[0]]:
        track = JoinedTrack(use.track, meshes)
        joined = Occurrence(None, 0, track)
        joined.spans = use.part.spans
        use.part.children[track] = joined
