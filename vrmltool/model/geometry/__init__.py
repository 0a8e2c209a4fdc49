"""Takes a geometry node and gives a `Mesh`: triangles, lines or points, with normals, colours and texture coordinates.

Every mesh has valid indices, coordinates within float32's range and counterclockwise front faces, and it never changes.
Faults in the node are reported to the sink, and whatever can still be drawn is kept. Generated triangles count against
the world's budget. `MeshCache.of` is the way in, and cache.py has the table of geometry types.
"""

from vrmltool.model.geometry.cache import MeshCache
from vrmltool.model.geometry.measures import area_under
from vrmltool.model.geometry.mesh import Attribute, Mesh, Topology
from vrmltool.model.geometry.vertices import Vertices, vertices_of

__all__ = ["Attribute", "Mesh", "MeshCache", "Topology", "Vertices", "area_under", "vertices_of"]
