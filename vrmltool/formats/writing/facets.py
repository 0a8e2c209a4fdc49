"""The layout of binary STL, which is also the format of a URDF file's meshes."""

import numpy as np

from vrmltool.common.maths import Floats, Indices, normalised, triangle_crosses

TITLE_SIZE = 80  # The title may hold anything that does not start with `solid`, which marks the format as text.
# A facet's normal only repeats what the order of its corners says.
FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attribute", "<u2")])


def facet_table(points: Floats, triangles: Indices) -> bytes:
    """Return what follows the title: the number of triangles, and a row for each."""
    facets = np.zeros(len(triangles), FACET)
    facets["normal"] = normalised(triangle_crosses(points, triangles))
    facets["corners"] = points.astype(np.float32)[triangles]
    return b"".join([len(facets).to_bytes(4, "little"), facets.data])
