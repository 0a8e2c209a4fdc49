"""The value of one field with the precision that it is compared to, and how two sets of such values differ."""

from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple

import numpy as np

from vrmltool.common.maths import Floats, rotation_matrices
from vrmltool.language.schema import FieldSpec, Image
from vrmltool.language.schema.fields import Element, SFColor, SFRotation, SFTime, SFVec3f
from vrmltool.runtime.simulation.output.tracing import spelt
from vrmltool.tools.diff.files import Linked, are_same

TOLERANCE = 1e-5  # Numbers are equal to this fraction of their size, which allows for writing them with six digits.
NOISE = 1e-12  # Arithmetic adds an error of this fraction of the distance from the origin.
MOMENT = 1e-6  # Times are equal to this many seconds. A fraction will not do, since they count from 1970.
SHADE = 1e-3  # Colours, normals and texture coordinates are equal to this. It is a quarter of a step in eight bits.
LONGEST_VALUE = 60  # A longer value is not quoted.
LENGTH_FIELDS = frozenset({"translation", "center", "position", "location", "size", "point", "spine"})


class Value(NamedTuple):
    """Two numbers are equal if they differ by at most `absolute`, plus `relative` times the larger of them."""

    value: Any
    relative: float = 0.0
    absolute: float = 0.0
    is_rotation: bool = False

    @property
    def numbers(self) -> Floats | None:
        """Its numbers in one row, or None if it is not made of numbers."""
        value = self.value
        if isinstance(value, Image):
            return np.append((value.width, value.height, value.components), value.pixels).astype(float)
        if isinstance(value, str | bytes) or self.is_linked:
            return None
        if isinstance(value, tuple) and all(isinstance(item, str) for item in value):
            return None
        numbers = np.asarray(value, float)
        if self.is_rotation:  # One rotation can be written in many ways, but has one matrix.
            numbers = rotation_matrices(numbers.reshape(-1, 4))
        return numbers.ravel()

    @property
    def is_linked(self) -> bool:
        return isinstance(self.value, tuple) and bool(self.value) and isinstance(self.value[0], Linked)

    @property
    def key(self) -> Hashable:
        """A key that is the same for most equal values. It only guides the pairing."""
        if self.is_linked:
            return tuple(linked.key for linked in self.value)
        if isinstance(self.value, bool | int | str):
            return self.value
        numbers = self.numbers
        return self.value if numbers is None else (numbers.round(6) + 0.0).tobytes()

    def equals(self, other: "Value") -> bool:
        if self.is_linked and other.is_linked:
            return are_same(self.value, other.value)
        is_plain = type(self.value) is type(other.value) and isinstance(self.value, float | int | str | tuple)
        if is_plain and self.value == other.value:
            return True
        own, others = self.numbers, other.numbers
        if own is None or others is None:
            return own is others and bool(self.value == other.value)
        if own.shape != others.shape:
            return False
        allowed = max(self.absolute, other.absolute) + self.relative * np.maximum(np.abs(own), np.abs(others))
        return np.array_equal(own, others, equal_nan=True) or bool((np.abs(own - others) <= allowed).all())

    @property
    def text(self) -> str:
        if self.is_linked:
            return ", ".join(linked.url for linked in self.value)
        if self.absolute == MOMENT and isinstance(self.value, float):
            return f"{self.value:.16g}"
        return spelt(self.value, str)


Values = dict[str, Value]


def value_of(spec: FieldSpec, value: Any, length_tolerance: float) -> Value:
    """Return the value of a field that holds neither nodes nor URLs. Its type decides the precision."""
    if spec.type.element is not Element.FLOAT:
        return Value(value)
    single = spec.type.single
    if single is SFTime:
        return Value(value, absolute=MOMENT)
    if single is SFColor:
        return Value(value, absolute=SHADE)
    if single is SFRotation:
        return Value(value, absolute=TOLERANCE, is_rotation=True)
    is_length = single is SFVec3f and spec.name in LENGTH_FIELDS
    return Value(value, TOLERANCE, length_tolerance if is_length else 0.0)


def key_of(values: Mapping[str, Value]) -> int:
    return hash(frozenset((name, value.key) for name, value in values.items()))


def differences(old: Mapping[str, Value], new: Mapping[str, Value]) -> dict[str, str]:
    """Describe each field that is not the same, by its name."""
    phrases = {}
    for name in {**old, **new}:
        if name not in old:
            phrases[name] = f"field {name} added"
        elif name not in new:
            phrases[name] = f"field {name} removed"
        elif not old[name].equals(new[name]):
            phrases[name] = difference_text(name, old[name], new[name])
    return phrases


def difference_text(name: str, old: Value, new: Value) -> str:
    """Describe how a value has changed."""
    if isinstance(new.value, bytes):
        return f"other {name}"
    before, after = old.text, new.text
    if before == after and new.is_linked:
        was_missing = all(linked.address for linked in old.value)
        is_missing = all(linked.address for linked in new.value)
        if was_missing != is_missing:
            return f"{after} is {'now' if is_missing else 'no longer'} missing"
        return f"{after} {'leads to another file' if is_missing else 'has changed'}"
    if before == after or max(len(before), len(after)) > LONGEST_VALUE:
        return f"another {name}"
    return f"{name} from {before} to {after}"
