"""Tables of the extensions that are a standard node under another name, or that only wrap one."""

from collections.abc import Mapping
from typing import NamedTuple


class Renaming(NamedTuple):
    """The standard type, and the new names of fields. Several lists of nodes may go into one field."""

    standard: str
    fields: Mapping[str, str] = {}


# These interpolators move along curves, and become the standard ones that move in straight lines.
_LINEAR = {
    "ColorInterpolatorEx": Renaming("ColorInterpolator"),
    "OrientationInterpolatorEx": Renaming("OrientationInterpolator"),
    "PositionInterpolatorEx": Renaming("PositionInterpolator"),
    "ScalarInterpolatorEx": Renaming("ScalarInterpolator"),
    "CoHermiteOrientationInterpolator": Renaming("OrientationInterpolator"),
    "CoHermitePositionInterpolator": Renaming("PositionInterpolator"),
    "SplinePositionInterpolator": Renaming("PositionInterpolator"),
    "SplineScalarInterpolator": Renaming("ScalarInterpolator"),
    "SquadOrientationInterpolator": Renaming("OrientationInterpolator"),
}
_SPLINE_GEOMETRY = {
    **{f"Spline{kind}": Renaming(kind) for kind in ("Cone", "Cylinder", "ElevationGrid", "Extrusion", "Sphere")},
    "SplineFaceSet": Renaming("IndexedFaceSet"),
}
RENAMED = {
    **_LINEAR,
    "AdvancedAppearance": Renaming("Appearance", {"textures": "texture", "textureTransforms": "textureTransform"}),
    "BspTree": Renaming("Group", dict.fromkeys(("front", "overlap", "back"), "children")),
    "CADFace": Renaming("Group", {"shape": "children"}),
    "CoordinateDouble": Renaming("Coordinate"),
    "CortonaExtrusion": Renaming("Extrusion"),
    "Fog2": Renaming("Fog"),
    "ImageTextureLOD": Renaming("ImageTexture"),
    "IndexedFaceSet2D": Renaming("IndexedFaceSet"),
    "IndexedFaceSetWithEdges": Renaming("IndexedFaceSet"),
    "IndexedLineSet2D": Renaming("IndexedLineSet"),
    "InlineLoadControl": Renaming("Inline"),
    "KambiAppearance": Renaming("Appearance"),
    "KambiInline": Renaming("Inline"),
    "KambiNavigationInfo": Renaming("NavigationInfo"),
    "LayerSet": Renaming("Group", {"layers": "children"}),
    "PointSet2D": Renaming("PointSet"),
    "Polygon": Renaming("IndexedFaceSet"),
    "StereoMovieTexture": Renaming("MovieTexture"),
    "Text3D": Renaming("Text"),
    "TouchSensor2": Renaming("TouchSensor"),
    "TwoSidedMaterial": Renaming("Material"),
    **_SPLINE_GEOMETRY,
}
# X3D's names for fields of standard nodes.
X3D_FIELDS = {"Switch": {"children": "choice"}, "LOD": {"children": "level"}}
# A node of one of these types is replaced by the first node in one of the fields that are listed for it.
WRAPPERS = {
    "MipMap": ("levels",),
    "MultiTexture": ("texture",),
    "MultiTextureCoordinate": ("texCoord", "coord"),
    "MultiTextureTransform": ("textureTransform",),
    "TrimmedSurface": ("surface",),
}
# Contact's fields and events on standard nodes, and X3D's `load`. A node that uses one becomes an instance of the PROTO
# named TypeEx.
CONTACT_EVENTS = {
    "Inline": {"children", "isLoaded", "addChildren", "removeChildren", "load"},
    "MovieTexture": {"mediaTime"},
    "ImageTexture": {"isLoaded"},
}
# What the standard form lacks, for the extensions that it does not show exactly.
APPROXIMATIONS = {
    **dict.fromkeys(_LINEAR, "it moves in straight lines between its keys"),
    **dict.fromkeys(_SPLINE_GEOMETRY, "it is not refined"),
    **dict.fromkeys(("TrimmedSurface", "NurbsTrimmedSurface"), "the surface is not trimmed"),
    **dict.fromkeys(("MultiTexture", "AdvancedAppearance"), "only its first texture is used"),
    "ColorRGBA": "its colours are opaque",
    "Text3D": "it is flat",
    "TwoSidedMaterial": "both sides get the front's colours",
}
