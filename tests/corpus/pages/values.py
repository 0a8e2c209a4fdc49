"""The values of a world's named nodes, offline and on the page, as lists that can be compared."""

import numpy as np

from vrmltool.common.maths import compose
from vrmltool.language.schema import Access, Element

MOST_FIELDS = 3000
MOST_ITEMS = 4  # Of an MF field, the length and this many values are compared.
TOLERANCE = 2e-3
# Sounds and movies keep to the real clock, a browser may call more visible than is (6.54), and the page chooses how to
# move in a world that does not say.
NOT_COMPARED = {"AudioClip", "MovieTexture", "VisibilitySensor", "NavigationInfo"}

READ_ON_PAGE = """([fields, mostItems]) => {
  const scene = document.getElementById("player").browser.currentScene;
  const flat = value => {
    const plain = value?.valueOf();
    return plain && typeof plain === "object" ? [...plain] : [plain];
  };
  return fields.map(([nodeName, fieldName]) => {
    let field;
    try {
      field = scene.getNamedNode(nodeName).getValue().getField(fieldName);
    } catch {
      return null;
    }
    const type = field.getTypeName();
    if (type === "SFNode") return [Boolean(field.getValue())];
    if (type === "MFNode") return [field.length];
    if (type.startsWith("SF")) return flat(field);
    const items = Array.from({ length: Math.min(field.length, mostItems) }, (_, index) => field[index]);
    return [field.length, ...items.flatMap(flat)];
  });
}"""


def _is_compared(node, spec):
    if node.kind.name in NOT_COMPARED or not spec.sends or spec.resource or spec.type.name == "SFImage":
        return False
    if spec.range and spec.holds_value and not np.all(spec.range.holds(np.asarray(node[spec.name]))):
        return False  # The upgrade has brought the value into its range.
    if spec.name == "isOver":  # The page tests this again after a click, when the shape may have moved away.
        return False
    if spec.access is Access.EXPOSED or spec.type.name == "SFBool":
        return True
    # The numbers that sensors, interpolators and PROTOs send are compared where they arrive.
    return node.kind.name == "Script"


def compared_fields(scene):
    """Each as (name, node, spec). The nodes at the ends of ROUTEs come first."""
    routed = set()
    for route in scene.routes:
        routed.update((route.source, route.target))
    fields = []
    for name, node in sorted(scene.names.items(), key=lambda entry: entry[1] not in routed):
        fields += [(name, node, spec) for spec in node.kind.fields.values() if _is_compared(node, spec)]
    return fields[:MOST_FIELDS]


def read_offline(simulation, fields):
    return [_flat(spec.type, simulation.read(node, spec.name)) for _, node, spec in fields]


def read_on_page(visit, fields):
    """A node or a field that the upgrade has renamed or replaced gives None."""
    names = [(name, spec.name) for name, _, spec in fields]
    return visit.page.frames[1].evaluate(READ_ON_PAGE, [names, MOST_ITEMS]) if fields else []


def _flat(kind, value):
    if kind.element is Element.NODE:
        return [len(value)] if kind.many else [value is not None]
    if not kind.many:
        return list(value) if kind.width > 1 else [value]
    items = value[:MOST_ITEMS]
    return [len(value), *(items.ravel().tolist() if isinstance(items, np.ndarray) else items)]


def differences(fields, on_page, offline, a_tick_before, step):
    """A line for each field that differs. The page's timers end only at a frame, so a value may lag by one tick."""
    lines = []
    for (name, _, spec), found, wanted, before in zip(fields, on_page, offline, a_tick_before, strict=True):
        if found is not None and not _agrees(spec.type, found, wanted, before, step):
            lines.append(f"{name}.{spec.name} is {_shown(found)}, not {_shown(wanted)}")
    return lines


def _agrees(kind, found, wanted, before, step):
    if found in (wanted, before):
        return True
    if kind.element is not Element.FLOAT or len(found) != len(wanted):
        return False
    if len(before) != len(wanted):
        before = wanted
    found, wanted, before = (_as_numbers(kind, numbers) for numbers in (found, wanted, before))
    if kind.name.endswith("Time"):
        return np.abs(found - wanted).max() <= 2 * step
    slack = TOLERANCE * max(1, np.abs(wanted).max()) + 1.5 * np.abs(wanted - before).max()
    return np.abs(found - wanted).max() <= slack


def _as_numbers(kind, numbers):
    """A rotation can be written in several ways, so its matrix is compared."""
    numbers = np.array(numbers, float)
    if not kind.name.endswith("Rotation"):
        return numbers
    rotations = numbers[int(kind.many) :].reshape(-1, 4)
    return np.array([compose((0, 0, 0), tuple(rotation)) for rotation in rotations])


def _shown(values):
    words = [f"{value:.11g}" if isinstance(value, float) else repr(value)[:40] for value in values[:5]]
    return " ".join(words)
