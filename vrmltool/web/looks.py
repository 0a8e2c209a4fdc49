"""What a page has to know to look like its picture, beyond what the world says."""

from typing import Any

from vrmltool.model.snapshot import View
from vrmltool.model.snapshot.presentation import Studio
from vrmltool.tools.render.plan import studio
from vrmltool.tools.render.plan.lights import hides_fog

# frame/patches/studio.js takes these.
STUDIO_NUMBERS = {
    "darkest": studio.DARKEST,
    "palestFace": studio.PALEST_FACE,
    "palestLine": studio.PALEST_LINE,
    "strongestHighlight": studio.STRONGEST_HIGHLIGHT,
    "broadestHighlight": studio.BROADEST_HIGHLIGHT,
    "brightestSum": studio.BRIGHTEST_SUM,
}


def look_of_page(view: View) -> dict[str, Any]:
    """Return the entries of the start file for the studio look and for the fog."""
    return {
        "studio": STUDIO_NUMBERS if view.studio is Studio.FULL else None,
        "lights": None if view.studio is Studio.NONE else (studio.KEY, studio.FILL, studio.BACK),
        "hidesFog": hides_fog(view),
    }
