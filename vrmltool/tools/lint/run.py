"""Validating, for the command line and for Python: a run from its first file to its verdict."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from os import PathLike
from pathlib import Path

from vrmltool.common.diagnostics import CallError, Change, Diagnostic, Sink, WorldError, printable
from vrmltool.common.progress import Progress, no_progress
from vrmltool.common.source import Source
from vrmltool.files.archives import as_folder
from vrmltool.files.archives.naming import with_known_files
from vrmltool.files.batch import run_each
from vrmltool.files.folders import STDIN
from vrmltool.files.outputs import Output, Writer
from vrmltool.files.passed_over import passed_over
from vrmltool.files.settings import PROFILES, Settings, SettingsFinder, split_codes
from vrmltool.model.loading import ReadOptions
from vrmltool.tools.lint.baseline import Baseline, Obsolete
from vrmltool.tools.lint.catalogue import with_known_codes
from vrmltool.tools.lint.findings import UNCHECKED
from vrmltool.tools.lint.habits import capped, grouped
from vrmltool.tools.lint.linked_names import LinkedNames
from vrmltool.tools.lint.one_file import CheckRequest, CheckResult, Fixing, check_file
from vrmltool.tools.lint.renaming import Export, Renamed
from vrmltool.tools.lint.worklist import Worklist

CheckAll = Callable[[Mapping[Path, CheckRequest]], dict[Path, CheckResult]]


@dataclass(frozen=True)
class ValidateOptions:
    """What the command line asks for, beyond the settings."""

    fixing: Fixing | None = None  # Only the files that are named or lie in a named folder are ever changed.
    new_baseline: Path | None = None  # The faults are recorded there. Only files that were not checked are reported.
    use_baseline: bool = True
    force: bool = False  # Whether a new baseline may replace a file that is not a baseline.
    subjects: bool = False  # Whether the diagnostics need their subjects.
    quiet: bool = False  # Whether to leave out the warnings that do not make the run fail.
    processes: int | None = None
    progress: Progress = no_progress
    archive_faults: Sequence[Diagnostic] = ()  # What unpacking has found. No setting hides a lost entry.


@dataclass
class Validation:
    files: int
    diagnostics: list[Diagnostic] = field(default_factory=list)  # By file, the named ones first, and by position.
    failed: bool = False  # Whether there is an error, or a warning under `strict`.
    fixed: list[Change] = field(default_factory=list)
    diffs: list[str] = field(default_factory=list)  # one for each file that would be fixed
    problems: list[str] = field(default_factory=list)  # A message for each file whose fixes could not be written.
    in_baseline: int = 0  # the faults that were left out because a baseline lists them
    obsolete: list[Obsolete] = field(default_factory=list)
    passed_over: list[Path] = field(default_factory=list)  # Files that may hold worlds, and were not checked.


def validate(
    path: str | PathLike[str] | None = None,
    *,
    text: str | None = None,
    select: Iterable[str] = (),
    ignore: Iterable[str] = (),
    profile: str | None = None,
    reading: ReadOptions | None = None,
) -> list[Diagnostic]:
    """The faults of a file, of a folder, of an archive or of a `text`, and of the files that they inline.

    A text's URLs are relative to `path` if both are given, or else to the current folder.
    Ignore comments hold; no settings file is read. Raises CallError for an unknown code or profile.
    """
    if profile not in (None, *PROFILES):
        raise CallError(f"there is no profile {profile!r}; the profiles are {', '.join(PROFILES)}")
    settings = with_known_codes(Settings(select=split_codes(select), ignore=split_codes(ignore), profile=profile))
    run = Worklist(lambda _: settings)
    file = None if path is None else Path(path)
    reading = reading or ReadOptions()
    if text is not None:
        run.add_text(Source(str(file or "<text>"), text.removeprefix("\ufeff"), file), reading)
        return _all_diagnostics(run)
    if file is None:
        raise CallError("validate needs a path or a text")
    of_archive = Sink()
    try:
        with as_folder(file, reading.limits, of_archive) as file_or_folder:
            run.add_files([file_or_folder], reading)
            return [*of_archive.diagnostics, *map(with_known_files, _all_diagnostics(run))]
    except WorldError as error:
        return [error.diagnostic]


def faults_of(world: Path, settings: SettingsFinder, reading: ReadOptions) -> list[Diagnostic]:
    """All the faults of one world and of the files that it inlines, by its settings but with no baseline."""
    run = Worklist(lambda path: replace(settings.of(path), baseline=None))
    run.add_files([world], reading)
    return _all_diagnostics(run)


def _all_diagnostics(run: Worklist) -> list[Diagnostic]:
    _finish(run, ValidateOptions(processes=1))
    diagnostics = []
    for found in run.found().values():
        diagnostics += capped(grouped(found))
    return diagnostics


def validate_paths(
    paths: Sequence[Path], settings: SettingsFinder, reading: ReadOptions, options: ValidateOptions
) -> Validation:
    """Validate files and folders, as `vrml validate` does. Raises CallError."""
    if STDIN in paths and (options.fixing or options.new_baseline):
        raise CallError(f"{'--fix' if options.fixing else '--write-baseline'} needs a file, not standard input")
    with_known_codes(settings.call)
    reads_baseline = options.use_baseline and not options.new_baseline
    run = Worklist(
        settings.of if reads_baseline else lambda path: replace(settings.of(path), baseline=None),
        exhaustive=options.subjects or bool(options.new_baseline),
    )
    run.add_files(paths, reading, options.fixing)
    if not run.requests and STDIN not in paths:
        raise CallError(f"the settings exclude every world under {', '.join(printable(str(path)) for path in paths)}")
    # A baseline that cannot be used stops the run before any file has been fixed.
    baseline_at = cache(Baseline.read)
    for request in run.requests.values():
        if request.settings.baseline:
            baseline_at(request.settings.baseline)
    new_baseline = _baseline_to_update(options.new_baseline, options.force) if options.new_baseline else None

    relinked = _finish(run, options)
    validation = Validation(len(run.requests))
    for result in (*run.results.values(), *relinked):
        validation.fixed += result.fixed
        if result.output:
            validation.diffs.append(result.output)
        if result.problem:
            validation.problems.append(result.problem)
    for path in passed_over(paths, run.requests, only_vrml=True):
        if not settings.of(path).excludes(path):
            validation.passed_over.append(path)
    if new_baseline:
        _write_baseline(new_baseline, run, validation)
    else:
        _judge(run, validation, baseline_at, options.quiet)
    validation.diagnostics = list(map(with_known_files, validation.diagnostics))
    _add_archive_faults(validation, settings, options)
    return validation


def _add_archive_faults(validation: Validation, finder: SettingsFinder, options: ValidateOptions) -> None:
    for fault in options.archive_faults:
        settings = finder.of(Path(fault.location.file))
        fails = settings.fails_on(fault.severity)
        if fault.lost or (settings.wants(fault.code) and (fails or not options.quiet)):
            validation.diagnostics.append(fault)
            validation.failed |= fails


def _finish(run: Worklist, options: ValidateOptions) -> list[CheckResult]:
    """Check every file of the run. Returns the results for the scripts and pages whose links have followed a fix."""

    def check_all(requests: Mapping[Path, CheckRequest]) -> dict[Path, CheckResult]:
        outcomes = run_each(check_file, list(requests.values()), options.processes, options.progress, "Validating")
        results = (outcome.result or CheckResult(problem=outcome.failure) for _, outcome in outcomes)
        return dict(zip(requests, results, strict=True))

    relinked: list[CheckResult] = []
    if options.fixing:  # Only the files that are pending at first are ever fixed.
        relinked = _fix(run, check_all)
    while requests := run.pending():
        run.record(check_all(requests))
    return relinked


def _fix(run: Worklist, check_all: CheckAll) -> list[CheckResult]:
    """Fix the pending files, and return the results for the scripts and pages that have changed with them."""
    # 1. Fix all but the illegal names, since what uses those can be judged only for the run as a whole.
    requests = run.pending()
    results = check_all({real: replace(request, defers_names=True) for real, request in requests.items()})
    wanted = {real: result.wanted_names for real, result in results.items() if result.wanted_names}

    # 2. Change each name whose uses can all follow.
    names = LinkedNames(wanted, requests, run.settings_of) if wanted else None
    if names:
        requests |= {real: replace(requests[real], kept_names=kept) for real, kept in names.kept().items()}
        _check_again({real: requests[real] for real in wanted}, results, check_all)

    # 3. Make the links follow, in scripts and pages and then in worlds.
    renamed: dict[Export, str] = {}
    for result in results.values():
        renamed |= result.renamed
    relinked = names.follow(renamed) if names else []
    _follow_fixes(requests, results, renamed, check_all)
    run.record(results)
    return relinked


def _check_again(
    requests: Mapping[Path, CheckRequest], results: dict[Path, CheckResult], check_all: CheckAll
) -> set[Path]:
    """Replace the results for these files, and return those that were written this time."""
    written = set()
    for real, result in check_all(requests).items():
        if requests[real].fixing is Fixing.DIFF:  # The file is as it was, so the earlier fixes have been made anew.
            results[real] = result
        else:
            results[real] = replace(result, fixed=results[real].fixed + result.fixed)
            if result.fixed:
                written.add(real)
    return written


def _follow_fixes(
    requests: Mapping[Path, CheckRequest], results: dict[Path, CheckResult], renamed: Renamed, check_all: CheckAll
) -> None:
    """Check again each file that links to a renamed node, or that has read a library which has since been fixed."""
    changed = {real for real, result in results.items() if result.fixed and requests[real].fixing is not Fixing.DIFF}
    affected = {real for real, result in results.items() if not result.imports.isdisjoint(renamed)}
    for _ in range(2):  # The files whose links have followed may be libraries in their turn.
        for real, result in results.items():
            if any(library.real in changed for library in result.libraries):
                affected.add(real)
        if not affected:
            break
        again = {real: replace(request, renamed=renamed) for real, request in requests.items() if real in affected}
        changed = _check_again(again, results, check_all)
        affected = set()


def _judge(run: Worklist, validation: Validation, baseline_at: Callable[[Path], Baseline], quiet: bool) -> None:
    """Add the diagnostics to be shown, and the verdict."""
    baselines: dict[Baseline, None] = {}
    for real, found in run.found().items():
        settings = run.settings_of(real)
        new = found
        if settings.baseline:
            baseline = baseline_at(settings.baseline)
            baselines[baseline] = None
            new = baseline.new_among(real, found)
            validation.in_baseline += len(found) - len(new)
            validation.obsolete += baseline.obsolete_in(real, found, partial(run.was_sought, real))
        failing = [diagnostic for diagnostic in new if settings.fails_on(diagnostic.severity)]
        validation.failed |= bool(failing)
        validation.diagnostics += capped(grouped(failing if quiet else new))
    for baseline in baselines:
        validation.obsolete += baseline.of_deleted_files()


def _baseline_to_update(path: Path, force: bool) -> Baseline:
    try:
        return Baseline.read(path) if path.is_file() and path.stat().st_size else Baseline(path)
    except CallError as error:
        if force:
            return Baseline(path)
        raise CallError(f"{error}\n{printable(str(path))} is left as it is; --force replaces it") from None


def _write_baseline(baseline: Baseline, run: Worklist, validation: Validation) -> None:
    """Record the faults, and fail on the files that were not checked. The entries of other files stay."""
    for real, found in run.found().items():
        baseline.record(real, found, partial(run.was_sought, real))
        unchecked = [diagnostic for diagnostic in found if diagnostic.code in UNCHECKED]
        validation.diagnostics += unchecked
        validation.in_baseline += len(found) - len(unchecked)
    validation.failed = bool(validation.diagnostics)
    baseline.forget_deleted_files()
    Writer(lambda: run.requests).write(Output(baseline.path), baseline.as_bytes(), is_text=True)
