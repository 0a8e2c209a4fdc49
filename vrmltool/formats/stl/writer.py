"""Writes binary STL. The format is one table of triangles, and trimesh takes longer to import than most exports run."""

import numpy as np

from vrmltool.formats.writing.facets import TITLE_SIZE, facet_table
from vrmltool.formats.writing.flattening import exportable_draws, flatten, report_rounding
from vrmltool.formats.writing.job import ExportJob
from vrmltool.model.geometry import Topology


def encode(job: ExportJob) -> bytes:
    """Return the view's triangles as one mesh."""
    draws = exportable_draws(job, Topology.TRIANGLES, omits_textures=False)
    if not draws:
        return bytes(TITLE_SIZE) + facet_table(np.zeros((0, 3)), np.zeros((0, 3), np.intp))
    mesh = flatten(draws, job.parts.scale, None)
    report_rounding(job, mesh)
    return bytes(TITLE_SIZE) + facet_table(mesh.points, mesh.faces)
