"""X3D's `global`. In VRML97 a DirectionalLight lights its own group, and the other lights are global (4.6.6)."""

import numpy as np

from vrmltool.common.maths import compose
from vrmltool.language.dialects.x3d.scope import Scope, read, remove_fields, write
from vrmltool.language.schema import VRML97, Trait, types_with
from vrmltool.language.schema.fields import SFBool, SFVec3f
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


def _move_to_top(scope: Scope, light: tree.Node) -> bool:
    """Move a DirectionalLight out of its groups, unless its direction may change or it has several."""
    if scope.proto or light in scope.shared or scope.may_change(light, "direction"):
        return False
    direction = np.array(read(light, "direction", SFVec3f, VRML97[light.type].defaults["direction"]))
    specs = VRML97["Transform"].fields
    group = scope.parents[light]
    while group:
        is_plain = group.type in ("Group", "Transform") and group not in scope.instances and group not in scope.shared
        if not is_plain or any(scope.may_change(group, name) for name in TURNING_FIELDS):
            return False
        values = {name: read(group, name, specs[name].type, specs[name].default) for name in TURNING_FIELDS}
        matrix = compose((0, 0, 0), values["rotation"], values["scale"], values["scaleOrientation"])
        direction = matrix[:3, :3] @ direction
        group = scope.parents[group]
    write(light, "direction", (direction / (np.linalg.norm(direction) or 1)).round(6))
    scope.removed.add(light)
    scope.added_roots.append(light)
    return True
