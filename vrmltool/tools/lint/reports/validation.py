"""The report of `vrml validate`, in the form that was asked for."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import asdict

from vrmltool.common.diagnostics import Diagnostic, Severity, plural, printable
from vrmltool.tools.lint.reports.statistics import as_table, statistics
from vrmltool.tools.lint.reports.text import as_text
from vrmltool.tools.lint.run import Validation

LONG_REPORT = 25  # diagnostics
TOP_ROWS = 5
MOST_OBSOLETE_NAMED = 10


def report(diagnostics: list[Diagnostic], form: str, *, with_statistics: bool = False) -> Iterable[str]:
    """The report in the format `form`, as pieces that each need a line end after them.

    In text, the statistics take the place of the diagnostics.
    """
    if form == "text":
        return () if with_statistics else map(as_text, diagnostics)
    from vrmltool.tools.lint.reports import github, gitlab, json, sarif  # The usual run starts sooner without these.

    if form == "github":
        return github.as_annotations(diagnostics)
    if form == "json":
        more = {"statistics": list(map(asdict, statistics(diagnostics)))} if with_statistics else {}
        return [json.as_json(diagnostics, **more)]
    if form == "sarif":
        return [sarif.as_sarif(diagnostics)]
    return [gitlab.as_code_quality(diagnostics)]


def closing_notes(validation: Validation, form: str, *, with_statistics: bool = False) -> Iterator[str]:
    """What stands between the report and the summary, for people to read."""
    diagnostics = validation.diagnostics
    obsolete = validation.obsolete
    for entry in obsolete[:MOST_OBSOLETE_NAMED]:
        subject = f": {entry.subject}" if entry.subject else ""
        yield printable(f"obsolete in the baseline: {entry.file}: {entry.code}{subject}")
    if obsolete:
        more = len(obsolete) - MOST_OBSOLETE_NAMED
        unnamed = f"and {more:,} more; " if more > 0 else ""
        yield f"{unnamed}--write-baseline brings the baseline up to date"
    if form == "sarif":
        from vrmltool.tools.lint.reports.sarif import omission

        if note := omission(diagnostics):
            yield note
    if with_statistics and diagnostics and form != "json":
        yield as_table(statistics(diagnostics))
    elif form == "text" and len(diagnostics) >= LONG_REPORT:
        rows = statistics(diagnostics)
        yield f"\n{as_table(rows[:TOP_ROWS])}"
        if len(rows) > TOP_ROWS:
            yield f"--statistics lists all {len(rows):,} codes"


def diff_summary(validation: Validation) -> str:
    """The last line under `--fix --diff`."""
    changed = f"{len(validation.diffs):,} of {plural(validation.files, 'file')} would change"
    return f"{changed}; {plural(len(validation.fixed), 'fault')} would be fixed"


def summary(validation: Validation, quiet: bool = False) -> str:
    """The last line of a run, which counts the files, the faults and the fixes."""
    diagnostics = validation.diagnostics
    counts = Counter(diagnostic.severity for diagnostic in diagnostics)
    found = " and ".join(plural(counts[severity], severity) for severity in Severity if counts[severity])
    if found and validation.files > 1:
        found += f" in {len({diagnostic.location.file for diagnostic in diagnostics}):,}"
    sought = "errors" if quiet else "faults"
    clean = f"no new {sought}" if validation.in_baseline else f"no {sought}"
    parts = [f"{plural(validation.files, 'file')} checked: {found or clean}"]
    if validation.in_baseline:
        parts.append(f"{validation.in_baseline:,} in the baseline")
    if validation.obsolete:
        parts.append(plural(len(validation.obsolete), "obsolete entry", "obsolete entries"))
    if validation.fixed:
        parts.append(f"{len(validation.fixed):,} fixed")
    if fixable := sum(bool(diagnostic.fix) for diagnostic in diagnostics):
        parts.append(f"--fix mends {fixable:,}")
    return "; ".join(parts)
