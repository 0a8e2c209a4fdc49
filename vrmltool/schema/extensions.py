"""Nodes that browsers and later standards added to VRML97, so that a message can say whose they are."""

_NAMES = {
    "blaxxun Contact": "Layer2D Layer3D MouseSensor KeySensor Occlusion BspTree Cell CellGroup Selection",
    "X3D": "IndexedTriangleSet TriangleSet MultiTexture",
}

EXTENSION_NODES = {name: owner for owner, names in _NAMES.items() for name in names.split()}

# Fields that they added to standard nodes, by node type and field name.
EXTENSION_FIELDS: dict[tuple[str, str], str] = {("Viewpoint", "centerOfRotation"): "X3D"}
