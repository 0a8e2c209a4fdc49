"""X3D's lights. In VRML97 a DirectionalLight lights its own group, and the other lights are global (4.6.6)."""

import numpy as np

from vrmltool.common.maths import compose
from vrmltool.language.dialects.x3d.scope import Scope, read, remove_fields, write
from vrmltool.language.schema import VRML97, Trait, types_with
from vrmltool.language.schema.fields import SFBool, SFColor, SFFloat, SFVec3f
from vrmltool.language.syntax import tree

TURNING_FIELDS = ("rotation", "scale", "scaleOrientation")


def translate_lights(scope: Scope) -> None:
    for light in scope.of_type(*types_with(Trait.LIGHT)):
        is_global = Trait.GLOBAL_LIGHT in VRML97[light.type].traits
        is_at_top = scope.parents[light] is None and scope.proto is None
        if read(light, "global", SFBool, is_global) != is_global and not is_at_top:
            if is_global:
                scope.file.approximate(light, f"in VRML97 this {light.type} lights whatever is within its radius")
            elif not _move_to_top(scope, light):
                scope.file.approximate(light, f"in VRML97 this {light.type} lights only its own group")
        if not scope.may_change(light, "global"):
            remove_fields(light, "global")
        if scope.file.is_plain_vrml97:
            _limit_intensity(scope, light)


def _limit_intensity(scope: Scope, light: tree.Node) -> None:
    """X3D 4 allows an intensity above 1. The colour takes as much of the excess as it can hold."""
    intensity = read(light, "intensity", SFFloat, 1)
    if intensity <= 1:
        return
    colour = np.array(read(light, "color", SFColor, (1, 1, 1)))
    ambient = read(light, "ambientIntensity", SFFloat, 0)
    may_change = any(scope.may_change(light, name) for name in ("ambientIntensity", "color", "intensity"))
    factor = 1 if may_change or colour.max() <= 0 else min(intensity, 1 / colour.max())
    write(light, "intensity", 1)
    if factor > 1:
        write(light, "color", (colour * factor).round(6))
        if ambient:
            write(light, "ambientIntensity", round(ambient / factor, 6))
    if factor < intensity:
        scope.file.approximate(light, f"this light is dimmer, as VRML97 has no intensity of {intensity:g}")


def _move_to_top(scope: Scope, light: tree.Node) -> bool:
    """Move a DirectionalLight out of its groups, unless they may turn or hide it, or it has several places."""
    if scope.proto or light in scope.shared or scope.may_change(light, "direction"):
        return False
    direction = np.array(read(light, "direction", SFVec3f, VRML97[light.type].defaults["direction"]))
    specs = VRML97["Transform"].fields
    group = scope.parents[light]
    while group:
        is_plain = group.type in ("Group", "Transform") and group not in scope.instances and group not in scope.shared
        is_shown = read(group, "visible", SFBool, True) and not scope.may_change(group, "visible")
        if not (is_plain and is_shown) or any(scope.may_change(group, name) for name in TURNING_FIELDS):
            return False
        values = {name: read(group, name, specs[name].type, specs[name].default) for name in TURNING_FIELDS}
        matrix = compose((0, 0, 0), values["rotation"], values["scale"], values["scaleOrientation"])
        direction = matrix[:3, :3] @ direction
        group = scope.parents[group]
    write(light, "direction", (direction / (np.linalg.norm(direction) or 1)).round(6))
    scope.removed.add(light)
    scope.added_roots.append(light)
    return True
