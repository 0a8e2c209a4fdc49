"""Takes a world and its bound nodes, and gives a `View`: an immutable snapshot of what is seen at one moment.

In a view, USE, PROTO, Inline, Switch, LOD and Billboard are resolved to a flat list of draws, each with a mesh, a
matrix to the world, a look and its lights. The camera, the background and the fog are plain values. So rendering and
exporting read no VRML field, and a view stays valid while the world moves on. Images are decoded only when a textured
look is asked for. Nothing here needs OpenGL, and a scene past a limit raises WorldError.

The package also frames a scene that has no Viewpoint, picks along a ray, and finds collisions.
"""

from vrmltool.model.snapshot.builder import BoundNodes, View, ViewBuilder
from vrmltool.model.snapshot.camera import Camera, CameraRequest, Ray
from vrmltool.model.snapshot.draws import Draw, Draws
from vrmltool.model.snapshot.placement import Placement

__all__ = ["BoundNodes", "Camera", "CameraRequest", "Draw", "Draws", "Placement", "Ray", "View", "ViewBuilder"]
