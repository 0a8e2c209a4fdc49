"""The rules.

Each is a function that takes a Survey and reports to it, with its codes defined beside it. No rule changes the scene or
depends on another, so they may run in any order. A new rule goes into one of the tuples below.
"""

from vrmltool.files.settings import Settings
from vrmltool.tools.lint.rules import (
    boxes,
    colours,
    hierarchy,
    interpolators,
    kicad,
    links,
    lists,
    prototypes,
    routes,
    scripts,
    shapes,
    values,
    vectors,
    vrml1,
    x3d,
)
from vrmltool.tools.lint.survey import Rule, Survey

EVERY_DIALECT: tuple[Rule, ...] = (
    values.ranges,
    values.pixels,
    vectors.rotations,
    vectors.directions,
    lists.levels_of_detail,
    lists.switches,
    links.files,
    links.images,
    links.gzipped_inlines,
    hierarchy.empty_world,
)
VRML97_ONLY: tuple[Rule, ...] = (
    values.choices,
    vectors.normals,
    shapes.shapes,
    colours.lines_and_points,
    colours.unlit_shapes,
    lists.backgrounds,
    lists.sounds,
    lists.fonts,
    interpolators.interpolators,
    routes.idle_nodes,
    hierarchy.placement,
    boxes.bounding_boxes,
    prototypes.definitions,
    links.anchors,
    scripts.scripts,
)
VRML1_ONLY: tuple[Rule, ...] = (vrml1.single_nodes, vrml1.shapes_in_state)
X3D_ONLY: tuple[Rule, ...] = (x3d.unique_names, x3d.vertex_sets)  # An X3D file gets the rules of VRML97 too.
PROFILES: dict[str, Rule] = {"kicad": kicad.profile}
PROFILE_OF = {code.name: "kicad" for code in kicad.CODES}


def is_applied(code: str, settings: Settings) -> bool:
    """False for the code of a profile that is not in use. Selecting such a code applies it too."""
    profile = PROFILE_OF.get(code)
    return profile in (None, settings.profile) or code in settings.select


def apply_rules(survey: Survey, settings: Settings) -> None:
    # This runs first and outside `one_rule`, so that every rule skips the lists that it marks as invalid.
    values.unusable_lists(survey)
    profiles = {PROFILES[profile] for code, profile in PROFILE_OF.items() if is_applied(code, settings)}
    dialect_rules = VRML1_ONLY if survey.vrml1 else VRML97_ONLY
    if survey.x3d:
        dialect_rules += X3D_ONLY
    for rule in (*EVERY_DIALECT, *dialect_rules, *profiles):
        with survey.one_rule():
            rule(survey)
