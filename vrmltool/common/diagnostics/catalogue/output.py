"""What a picture or an exported file lacks."""

from vrmltool.common.diagnostics.codes import Code, Severity

EMPTY_PICTURE = Code(
    "empty-picture",
    Severity.WARNING,
    "A picture shows nothing but its background",
    """The world has no geometry, or its viewpoint looks away from it, or all of it has the background's colour.
    `vrml render --camera fit` frames the geometry, and `--background` puts another colour behind it.""",
)
BLIND_VIEWPOINT = Code(
    "blind-viewpoint",
    Severity.WARNING,
    "The Viewpoint of a still world sees nothing",
    """Nothing moves in this world, and none of its geometry is in view from the bound Viewpoint, so `vrml render`
    frames the scene instead. VTK's exporter causes this by writing the inverse of its camera's orientation.
    `--camera world` and `--viewpoint` show what the Viewpoint sees.""",
)
TOO_MANY_LIGHTS = Code(
    "too-many-lights",
    Severity.WARNING,
    "More lights shine on one shape than are drawn",
    """The standard asks a browser for 8 lights at once. `vrml render` takes the first 500 that are on.""",
)
NOT_EXPORTED = Code(
    "not-exported",
    Severity.WARNING,
    "The export format has no place for something in the world",
    """glTF has no backgrounds, fog, sound, links or interaction, and its lights follow other laws.
    STL, OBJ, PLY and 3MF hold triangles at one moment. Each kind of difference is reported once, at its first node;
    docs/export.md lists them. The exit status is 1 only if a shape is missing from the file, or if a robot
    would not move as it should.""",
)
