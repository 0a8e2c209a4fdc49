"""Writes binary STL. The format is one table of triangles, and trimesh takes longer to import than most exports run."""

import numpy as np

from vrmltool.common.maths import normalised, triangle_crosses
from vrmltool.formats.writing.flattening import exportable_draws, flatten, report_rounding
from vrmltool.formats.writing.job import ExportJob
from vrmltool.model.geometry import Topology

HEADER = bytes(80)  # It may hold anything that does not start with `solid`, which marks the format as text.
FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attributes", "<u2")])


def encode(job: ExportJob) -> bytes:
    """Return the view's triangles as one mesh."""
    facets = np.zeros(0, FACET)
    if draws := exportable_draws(job, Topology.TRIANGLES, omits_textures=False):
        mesh = flatten(draws, job.parts.scale, None)
        report_rounding(job, mesh)
        facets = np.zeros(len(mesh.faces), FACET)
        facets["normal"] = normalised(triangle_crosses(mesh.points, mesh.faces))
        facets["corners"] = mesh.points.astype(np.float32)[mesh.faces]
    return b"".join([HEADER, len(facets).to_bytes(4, "little"), facets.data])
