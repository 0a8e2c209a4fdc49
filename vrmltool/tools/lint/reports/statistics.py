"""How many diagnostics each code has, as an overview of a long report."""

from collections.abc import Iterable
from dataclasses import dataclass

from vrmltool.common.diagnostics import Diagnostic, Severity
from vrmltool.tools.lint.catalogue import code_named


@dataclass(frozen=True)
class Row:
    code: str
    severity: Severity
    count: int  # of diagnostics
    faults: int  # This counts each repeat that a diagnostic stands for.
    files: int
    fixable: int  # of the diagnostics


def statistics(diagnostics: Iterable[Diagnostic]) -> list[Row]:
    """The most frequent code comes first."""
    by_code: dict[tuple[str, Severity], list[Diagnostic]] = {}
    for diagnostic in diagnostics:
        by_code.setdefault((diagnostic.code, diagnostic.severity), []).append(diagnostic)
    rows = [
        Row(
            code,
            severity,
            len(found),
            sum(diagnostic.count for diagnostic in found),
            len({diagnostic.location.file for diagnostic in found}),
            sum(bool(diagnostic.fix) for diagnostic in found),
        )
        for (code, severity), found in by_code.items()
    ]
    return sorted(rows, key=lambda row: (-row.count, -row.faults, row.code))


def as_table(rows: list[Row]) -> str:
    width = max((len(row.code) for row in rows), default=0)
    lines = [f"{'count':>7}  {'faults':>7}  {'files':>6}  {'fixable':>7}  {'severity':<8}  code"]
    lines += [
        f"{row.count:>7,}  {row.faults:>7,}  {row.files:>6,}  {row.fixable:>7,}  {row.severity:<8}  "
        f"{row.code:<{width}}  {code_named(row.code).summary}"
        for row in rows
    ]
    return "\n".join(lines)
