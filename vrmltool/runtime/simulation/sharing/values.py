"""Field values as a room's messages hold them."""

from dataclasses import replace
from typing import Any

import numpy as np

from vrmltool.language.scene.coercion import coerce
from vrmltool.language.schema import FieldSpec


def as_json(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return value.tolist()
    return list(value) if isinstance(value, tuple) else value


def from_json(value: Any, spec: FieldSpec) -> Any:
    """The value for a field, or None if it is of another type. Like any event, it may be out of range."""
    try:
        return coerce(value, replace(spec, range=None, choices=()))
    except (TypeError, ValueError):
        return None
