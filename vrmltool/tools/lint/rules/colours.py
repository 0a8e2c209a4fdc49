"""Colours that a world gives and that the lighting model never shows (4.14)."""

from vrmltool.common.diagnostics import Code, Severity
from vrmltool.language.scene import Node, Prototype
from vrmltool.language.scene.graph import below
from vrmltool.language.scene.node import reachable
from vrmltool.language.schema import Trait, types_with
from vrmltool.tools.lint.survey import Survey, and_others, is_built_in

_RED_BOX = "Shape {\n  appearance Appearance { material Material { diffuseColor 1 0 0 } }\n  geometry Box { }\n}"

UNSEEN_COLOUR = Code(
    "unseen-colour",
    Severity.WARNING,
    "A shape is given a colour that cannot show",
    """A Material's `diffuseColor` shows only under a light (4.14.4). With `headlight FALSE`, a shape is black unless
    a PointLight or a SpotLight is on, or a DirectionalLight in a group around it (6.16). Lines and points are never
    lit: they take `emissiveColor` or a Color node, and no texture (6.24, 6.36). A world to which an Inline, a Script
    or an event may bring light is let pass.""",
    wrong=f"NavigationInfo {{ headlight FALSE }}\n{_RED_BOX}",
    right=f"NavigationInfo {{ headlight FALSE }}\nDirectionalLight {{ }}\n{_RED_BOX}",
)

LINES_AND_POINTS = {"IndexedLineSet": "lines", "PointSet": "points"}
GLOBAL_LIGHTS = types_with(Trait.GLOBAL_LIGHT)
SCOPED_LIGHTS = frozenset(types_with(Trait.LIGHT)).difference(GLOBAL_LIGHTS)


def lines_and_points(survey: Survey) -> None:
    """Report a texture or a lone diffuseColor on lines or points, which are neither textured nor lit."""
    if not survey.every(*LINES_AND_POINTS):
        return
    unlit: list[tuple[Node, Node]] = []
    on_faces: set[Node | None] = set()  # These textures show elsewhere, and are there for the sake of those shapes.
    for shape in survey.with_known_values("Shape"):
        geometry = shape.node_at("geometry")
        appearance = shape.node_at("appearance")
        if not (geometry and appearance):
            continue
        # The lines of a PROTO may only stand in for a surface that some browser has built in.
        if geometry.kind.name not in LINES_AND_POINTS or geometry is not shape["geometry"]:
            on_faces.add(appearance.node_at("texture"))
        elif _is_fixed(survey, shape, "geometry", "appearance") and _draws(geometry):
            unlit.append((geometry, appearance))
    for geometry, appearance in unlit:
        noun = LINES_AND_POINTS[geometry.kind.name]
        related = (geometry.place(), "drawn here")
        material = appearance.node_at("material")
        texture = appearance.node_at("texture")
        if appearance.values.get("pointProperties") or geometry.values.get("normal"):
            continue  # X3D 4 textures and lights these.
        if texture and texture not in on_faces:
            message = f"{noun} are not textured, so this texture does not show"
            survey.report(UNSEEN_COLOUR, texture.place(), message, related=related)
        takes_material = geometry["color"] is None and _is_fixed(survey, geometry, "color")
        if material and takes_material and "diffuseColor" in material.values and _needs_light(survey, appearance):
            message = f"{noun} are not lit, so 'diffuseColor' does not show and they are black"
            hint = "give the colour as emissiveColor"
            survey.report(UNSEEN_COLOUR, material.place("diffuseColor"), message, hint=hint, related=related)


def unlit_shapes(survey: Survey) -> None:
    """Report shapes that are black because the headlight is off and no light reaches them."""
    navigations = survey.every("NavigationInfo")
    if not navigations or any(_may_be_on(survey, node, "headlight") for node in navigations):
        return
    if _may_gain_lights(survey) or any(_may_be_on(survey, light) for light in survey.every(*GLOBAL_LIGHTS)):
        return
    roots = survey.scene.roots
    navigation = next((node for node in reachable(roots, below) if node.kind.name == "NavigationInfo"), None)
    if not navigation:
        return

    def unless_lit(children: list[Node]) -> list[Node]:
        """The children of a group, or none if one of them is a light that may shine on the others."""
        for child in children:
            node = child.standard
            if node and node.kind.name in SCOPED_LIGHTS and _may_be_on(survey, node):
                return []
        return children

    in_the_dark = reachable(unless_lit(roots), lambda node: unless_lit(below(node)))
    if shapes := [node for node in in_the_dark if _is_black_without_light(survey, node)]:
        survey.report(
            UNSEEN_COLOUR,
            shapes[0].place(),
            "nothing lights this shape, so it is black" + and_others(len(shapes)),
            hint="add a light, or set headlight TRUE",
            related=(navigation.place("headlight"), "the headlight is off"),
        )


def _is_fixed(survey: Survey, node: Node, *fields: str) -> bool:
    """Whether the node's values are known, and no event can change these fields."""
    return survey.has_known_values(node) and not survey.may_change(node, *fields)


def _draws(geometry: Node) -> bool:
    return geometry["coord"] is not None and (geometry.kind.name == "PointSet" or len(geometry["coordIndex"]) > 0)


def _may_be_on(survey: Survey, node: Node, switch: str = "on") -> bool:
    return bool(node[switch]) or not _is_fixed(survey, node, switch)


def _may_gain_lights(survey: Survey) -> bool:
    """Whether the world may have lights that are not in this file's text, or be rearranged by events."""
    if not survey.document.intact or survey.every(*types_with(Trait.INLINE, Trait.SCRIPT)):
        return True
    if survey.x3d:  # X3D has more kinds of light, and any of its lights may be global.
        return True
    kinds = (kind for kind in survey.by_kind if not is_built_in(kind))
    return any(not (isinstance(kind, Prototype) and kind.definition) for kind in kinds)


def _needs_light(survey: Survey, appearance: Node) -> bool:
    """Whether the Appearance's Material is black but for a diffuse colour, and stays so."""
    material = appearance.node_at("material")
    if not (material and _is_fixed(survey, appearance, "material") and _is_fixed(survey, material, "emissiveColor")):
        return False
    return any(material["diffuseColor"]) and not any(material["emissiveColor"]) and material["transparency"] < 1


def _is_black_without_light(survey: Survey, node: Node) -> bool:
    if node.kind.name != "Shape" or not is_built_in(node.kind) or not _is_fixed(survey, node, "appearance"):
        return False
    geometry = node.node_at("geometry")
    appearance = node.node_at("appearance")
    if not (geometry and appearance) or geometry.kind.name in LINES_AND_POINTS:
        return False
    return _needs_light(survey, appearance)
