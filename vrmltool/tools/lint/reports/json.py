"""Diagnostics as one JSON object, for programs."""

import json
from collections.abc import Iterable
from typing import Any

from vrmltool.common.diagnostics import Diagnostic, Location


def as_json(diagnostics: Iterable[Diagnostic], **more: Any) -> str:
    return json.dumps({"diagnostics": [_entry(diagnostic) for diagnostic in diagnostics], **more}, indent=2)


def _position(location: Location) -> dict[str, Any]:
    return {"file": location.file, "line": location.line, "column": location.column}


def _entry(diagnostic: Diagnostic) -> dict[str, Any]:
    related = diagnostic.related
    return {
        **_position(diagnostic.location),
        "severity": diagnostic.severity,
        "code": diagnostic.code,
        "message": diagnostic.message,
        "hint": diagnostic.hint,
        "related": related and {**_position(related[0]), "message": related[1]},
        "fixable": bool(diagnostic.fix),
        "count": diagnostic.count,
        "repeats": [{"line": repeat.line, "column": repeat.column} for repeat in diagnostic.repeats],
    }
