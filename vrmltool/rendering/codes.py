"""What only drawing a picture can find out."""

from vrmltool.diagnostics import Code, Severity

EMPTY_PICTURE = Code(
    "empty-picture",
    Severity.WARNING,
    "A picture shows nothing but its background",
    """The world has no geometry, or its viewpoint looks away from it, or all of it has the background's colour.
    `vrml render --camera fit` frames the geometry, and `--background` puts another colour behind it.""",
)

TOO_MANY_LIGHTS = Code(
    "too-many-lights",
    Severity.WARNING,
    "More lights shine on one shape than are drawn",
    """The standard asks a browser for 8 lights at once. `vrml render` takes the first 500 that are on.""",
)
