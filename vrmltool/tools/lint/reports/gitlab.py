"""Diagnostics as a Code Quality report, which GitLab shows in a merge request."""

import hashlib
import json
from collections import Counter

from vrmltool.common.diagnostics import Diagnostic, Severity, printable
from vrmltool.files.folders import relative_path

SEVERITIES = {Severity.ERROR: "major", Severity.WARNING: "minor"}


def as_code_quality(diagnostics: list[Diagnostic]) -> str:
    """GitLab tells new faults from old ones by their fingerprints, so those come from subjects and not from lines."""
    seen: Counter[tuple[str, str, str]] = Counter()
    issues = []
    for diagnostic in diagnostics:
        path = _relative(diagnostic.location.file)
        identity = (path, diagnostic.code, diagnostic.subject + diagnostic.long_subject)
        seen[identity] += 1
        description = f"{diagnostic.message}; {diagnostic.hint}" if diagnostic.hint else diagnostic.message
        issues.append(
            {
                "description": printable(description),
                "check_name": diagnostic.code,
                "fingerprint": hashlib.sha256(json.dumps([*identity, seen[identity]]).encode()).hexdigest()[:32],
                "severity": SEVERITIES[diagnostic.severity],
                "location": {"path": path, "lines": {"begin": diagnostic.location.line}},
            }
        )
    return json.dumps(issues, indent=2)


def _relative(name: str) -> str:
    """GitLab needs the path from the top of the repository, where a job starts, without a leading `./`."""
    return relative_path(name).as_posix()
