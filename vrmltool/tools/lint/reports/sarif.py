"""Diagnostics as a SARIF 2.1.0 log, for code scanning services."""

import json
import os
from pathlib import Path
from typing import Any
from urllib.parse import quote

from vrmltool.common.diagnostics import Code, Diagnostic, Location, Severity
from vrmltool.tools.lint.catalogue import code_named
from vrmltool.tools.lint.explanations import explanation

SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
MOST_RESULTS = 25_000  # GitHub rejects a run with more.
MOST_REPEATS = 20


def as_sarif(diagnostics: list[Diagnostic]) -> str:
    from importlib.metadata import version  # This is slow to import.

    kept = diagnostics
    if note := omission(diagnostics):
        kept = sorted(diagnostics, key=lambda diagnostic: diagnostic.severity is not Severity.ERROR)[:MOST_RESULTS]
    names = sorted({diagnostic.code for diagnostic in kept})
    driver = {"name": "vrmltool", "version": version("vrmltool"), "rules": [_rule(code_named(name)) for name in names]}
    run: dict[str, Any] = {
        "tool": {"driver": driver},
        "columnKind": "unicodeCodePoints",
        "results": [_result(diagnostic, names.index(diagnostic.code)) for diagnostic in kept],
    }
    if note:
        notification = {"level": "warning", "message": _message(note)}
        run["invocations"] = [{"executionSuccessful": True, "toolExecutionNotifications": [notification]}]
    return json.dumps({"$schema": SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2)


def omission(diagnostics: list[Diagnostic]) -> str | None:
    """What the log leaves out, if anything."""
    if len(diagnostics) <= MOST_RESULTS:
        return None
    return (
        f"the SARIF log holds {MOST_RESULTS:,} of {len(diagnostics):,} results, errors first, as GitHub takes no more"
    )


def _rule(code: Code) -> dict[str, Any]:
    return {
        "id": code.name,
        "shortDescription": _message(code.summary),
        "fullDescription": _message(" ".join(code.explanation.split())),
        "help": _message(explanation(code)),
        "defaultConfiguration": {"level": code.severity},
    }


def _result(diagnostic: Diagnostic, rule_index: int) -> dict[str, Any]:
    text = f"{diagnostic.message}; {diagnostic.hint}" if diagnostic.hint else diagnostic.message
    result = {
        "ruleId": diagnostic.code,
        "ruleIndex": rule_index,
        "level": diagnostic.severity,
        "message": _message(text),
        "locations": [_location(diagnostic.location)],
    }
    related = [diagnostic.related] if diagnostic.related else []
    related += [(repeat, "the same again") for repeat in diagnostic.repeats[:MOST_REPEATS]]
    if related:
        result["relatedLocations"] = [{**_location(where), "message": _message(what)} for where, what in related]
    if diagnostic.count > 1:
        result["occurrenceCount"] = diagnostic.count
    return result


def _message(text: str) -> dict[str, str]:
    """A single brace would start a placeholder (3.11.5), and `[text](target)` would be a link (3.11.6)."""
    return {"text": text.replace("{", "{{").replace("}", "}}").replace("](", "] (")}


def _location(location: Location) -> dict[str, Any]:
    path = Path(location.file)
    uri = path.as_uri() if path.is_absolute() else quote(os.fsencode(path.as_posix()))
    region = {"startLine": location.line, "startColumn": location.column, "endColumn": location.column + location.width}
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}
