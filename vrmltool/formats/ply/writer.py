"""Writes PLY through trimesh."""

from typing import Any

import trimesh

from vrmltool.formats.writing.flattening import (
    FlatMesh,
    channels,
    exportable_draws,
    flatten,
    report_rounding,
    suits_face_colours,
)
from vrmltool.formats.writing.job import ExportJob
from vrmltool.model.geometry import Topology
from vrmltool.model.snapshot.solids import SolidFinder


def encode(job: ExportJob) -> bytes:
    """Return the view's triangles as one mesh. The file of a view without triangles holds its points."""
    topologies = {mesh.topology for mesh in job.view.draws.units[0]}
    is_cloud = Topology.POINTS in topologies and Topology.TRIANGLES not in topologies
    geometry = trimesh.Trimesh()
    if draws := exportable_draws(job, Topology.POINTS if is_cloud else Topology.TRIANGLES, omits_textures=True):
        mesh = flatten(draws, job.parts.scale, SolidFinder(draws))
        report_rounding(job, mesh)
        geometry = coloured_geometry(mesh)
    data = geometry.export(file_type="ply")
    assert isinstance(data, bytes)
    return data


def coloured_geometry(mesh: FlatMesh) -> Any:
    """Return triangles as a Trimesh, or points as a PointCloud, with their colours."""
    points, faces, colours, by_face = mesh.coloured_by_face if suits_face_colours(mesh) else mesh.coloured_at_points
    if faces.shape[1] == Topology.POINTS:
        return trimesh.PointCloud(points, channels(colours))  # type: ignore[no-untyped-call]
    if by_face:
        return trimesh.Trimesh(points, faces[mesh.proper], face_colors=channels(colours[mesh.proper]), process=False)
    return trimesh.Trimesh(points, faces[mesh.proper], vertex_colors=channels(colours), process=False)
