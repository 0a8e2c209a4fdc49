"""The numbers of a file with UNIT statements become metres and radians (ISO/IEC 19775-1, 4.3.6).

Only the values that the file gives are converted, because the defaults are in the base units. VRML97 has no field that
is a force or a mass. Events are in the base units, so a Script gets metres and radians, as it does in X_ITE.
"""

from collections import defaultdict

import numpy as np

from vrmltool.language.dialects.x3d.scope import EVENT_AFFIX, Scope, decoded, fields_of
from vrmltool.language.scene.literals import spell_numbers
from vrmltool.language.schema import x3d
from vrmltool.language.schema.fields import MFFloat
from vrmltool.language.syntax import tree

_LENGTHS = """
    avatarSize bboxCenter bboxSize bottomRadius center centerOfRotation controlPoint crossSection displacements height
    innerRadius lineSegments location maxBack maxExtent maxFront maxPosition minBack minFront minPosition outerRadius
    point position radius range size spine translation vertices visibilityLimit visibilityRange xSpacing zSpacing
"""
_ANGLES = """
    beamWidth creaseAngle cutOffAngle diskAngle endAngle fieldOfView groundAngle maxAngle minAngle skyAngle startAngle
"""
# A field's name tells what it measures, except in the node types that follow. A rotation is told by its type.
CATEGORIES = dict.fromkeys(_LENGTHS.split(), "length") | dict.fromkeys(_ANGLES.split(), "angle")
CATEGORIES_BY_TYPE: dict[str, dict[str, str | None]] = {
    "CylinderSensor": {"offset": "angle"},
    "NavigationInfo": {"speed": "length"},
    "OrthoViewpoint": {"fieldOfView": "length"},
    "PlaneSensor": {"offset": "length"},
    "Text": {"length": "length"},
    "TextureCoordinate": {"point": None},
    "TextureTransform": {"center": None, "rotation": "angle", "translation": None},
}
NO_BOX = (-1, -1, -1)


class UnitConverter:
    """Converts the scopes of one file. A PROTO's scope must come before those of its instances."""

    def __init__(self, factors: dict[str, float]) -> None:
        self._factors = factors
        # A PROTO's field measures what the field does that IS joins it to.
        self._declared: dict[tree.Item, dict[str, str]] = defaultdict(dict)

    def convert(self, scope: Scope) -> None:
        key_categories = self._key_categories(scope)
        for node in [*scope.nodes, *scope.instances]:
            for item in fields_of(node):
                category = self._category(scope, node, item.name)
                if item.name == "keyValue" and not category:
                    category = key_categories.get(node)
                if category and scope.proto and isinstance(item.value, tree.Is):
                    self._declared[scope.proto][item.value.name] = category
                self._convert(item, category)
        own = tree.declarations(scope.proto.interface.items) if scope.proto else {}
        for declaration in scope.declarations:
            if str(declaration.type).endswith("Rotation"):
                self._convert(declaration, "rotation")
            elif scope.proto and own.get(declaration.name) is declaration:
                self._convert(declaration, self._declared[scope.proto].get(declaration.name))

    def _key_categories(self, scope: Scope) -> dict[tree.Node, str]:
        """An interpolator's values measure what the field does that they are routed to."""
        categories = {}
        for route in scope.routes:
            if route.from_node in scope.ends and route.to_node in scope.ends:
                name = EVENT_AFFIX.sub("", route.to_event.text)
                if category := self._category(scope, scope.ends[route.to_node], name):
                    categories[scope.ends[route.from_node]] = category
        return categories

    def _category(self, scope: Scope, node: tree.Node, name: str) -> str | None:
        if proto := scope.instances.get(node):
            declaration = tree.declarations(proto.interface.items).get(name)
            is_rotation = declaration and str(declaration.type).endswith("Rotation")
            return "rotation" if is_rotation else self._declared[proto].get(name)
        kind = x3d.node_types().get(node.type)
        if kind is None or name not in kind.fields:
            return None
        if kind.fields[name].type.endswith("Rotation"):
            return "rotation"
        return CATEGORIES_BY_TYPE.get(node.type, {}).get(name, CATEGORIES.get(name))

    def _convert(self, item: tree.Field | tree.Declaration, category: str | None) -> None:
        factor = self._factors.get("angle" if category == "rotation" else str(category))
        runs = tree.entries(item.value)
        if factor is None or not runs or not all(isinstance(run, tree.Numbers) for run in runs):
            return
        numbers = decoded(tree.List(runs), MFFloat)
        if numbers is None or (item.name == "bboxSize" and tuple(numbers) == NO_BOX):
            return
        numbers = np.array(numbers)
        measured = numbers[3::4] if category == "rotation" else numbers
        measured[:] = _rounded(measured * factor)
        run = tree.Numbers.of(spell_numbers(numbers))
        item.value = tree.List([run], item.value.start, item.value.end) if isinstance(item.value, tree.List) else run


def _rounded(numbers: np.ndarray) -> np.ndarray:
    """Twelve digits of the largest number are kept, so that 3 times 0.1 is written as 0.3."""
    largest = np.abs(numbers).max(initial=0)
    return numbers.round(11 - int(np.floor(np.log10(largest)))) if 1e-30 < largest < 1e30 else numbers
