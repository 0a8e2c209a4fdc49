"""Writing a site to a folder. A second run makes only what has changed, and ends with what a first run would write."""

import filecmp
import hashlib
import os
import re
import shutil
from collections.abc import Hashable, Iterable, Iterator
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path

from vrmltool.common.diagnostics import CallError, Sink, WorldError, quoted
from vrmltool.common.progress import Progress
from vrmltool.files.batch import Outcome, run_each
from vrmltool.files.outputs import Output, Writer, identity
from vrmltool.files.planning import OutputPlan, check_output_folder
from vrmltool.files.reading import read_input
from vrmltool.files.record import PART_OF, RECORD_NAME, ChecksumRecord
from vrmltool.files.urls import Resolver
from vrmltool.files.writing import is_scratch_name, reporting_write_errors, scratch_folder
from vrmltool.model.loading import load_world
from vrmltool.runtime.simulation.names import Names
from vrmltool.runtime.simulation.sharing.fields import shareable
from vrmltool.tools.inventory.inventory import Inventory
from vrmltool.tools.render.opengl import context
from vrmltool.web.jobs import Content, Job
from vrmltool.web.pages import NO_JEKYLL
from vrmltool.web.site import Site
from vrmltool.web.stamps import without_stamp

# For each file that a job could make: where its new content waits, or None if the site has that content already.
Staged = dict[str, Path | None]


def check_shared(inventory: Inventory, fields: Iterable[str]) -> None:
    """Raise CallError for a `NAME.field` that no entry world can share."""
    for field in fields:
        if problem := _why_not_shared(inventory, field):
            raise problem


def _why_not_shared(inventory: Inventory, field: str) -> CallError | None:
    problem = CallError(f"no entry world has {quoted(field)}; --share takes NAME.field, with a name that DEF gives")
    if "#" in field:
        return problem
    node_name = re.split(r"[/.]", field)[0]
    for path in map(inventory.shown, inventory.entries):
        try:
            if node_name not in read_input(path, inventory.options).text:
                continue
            names = Names(load_world(path, Sink(), inventory.options).scene)
            if names.find(node_name):
                shareable(names, field)
                return None
        except CallError as error:
            problem = error
        except WorldError:
            continue
    return problem


class Publication:
    """One run that brings a folder up to date with a site's plan."""

    def __init__(self, site: Site, folder: Path, *, force: bool = False) -> None:
        """Raises CallError if any file would be lost, before anything is written."""
        check_output_folder(folder, holds_input=site.inventory.folder.is_relative_to(folder.resolve()))
        self._site = site
        self._folder = folder
        self._record = ChecksumRecord(folder, force=force)
        self._digests = {job: site.digest_of(job) for job in self._jobs_to_run()}
        self._outdated = [job for job in self._digests if not self._is_current(job)]
        self._stale = [name for name in self._record.names if self._was_published(name) and name not in site.jobs]
        self._check_for_conflicts(force)

        self.written = 0
        self.removed = 0
        self.unchanged = len(site.jobs) - sum(len(job.names) for job in self._outdated)
        self.not_made: list[str] = []  # The files of the plan that could not be made.
        self.outcomes: dict[Job, Outcome[Staged]] = {}  # Those of the jobs that have run.

    def write(self, processes: int | None, progress: Progress) -> Iterator[Outcome[Staged]]:
        """Yield the outcome of each job as it is done. If the run is killed at any point, the next recovers."""
        if context.is_started():
            processes = 1  # An OpenGL context does not survive a fork.
        planned = set(map(without_stamp, self._site.jobs))
        superseded = {name for name in self._stale if without_stamp(name) in planned}
        try:
            # What is withdrawn goes first, so that it is gone even if the run fails.
            self._remove_scratch_files()
            for name in self._stale:
                if name not in superseded:
                    self._remove(name)
            with scratch_folder(self._folder) as staging:
                work = partial(_stage, self._folder, staging)
                for job, outcome in run_each(work, self._outdated, processes, progress, "Publishing"):
                    self._move_into_place(job, outcome)
                    self.outcomes[job] = outcome
                    yield outcome
            # The old version of a file goes last, so that the old pages work until the new ones have replaced them.
            for name in superseded:
                self._remove(name)
        finally:
            self._record.save()

    def other_files(self) -> list[str]:
        """The names in the folder that are no part of the site. A hidden folder, such as .git, counts as one."""
        ours = {RECORD_NAME, *self._site.jobs}.difference(self.not_made)
        found = []
        for parent, folders, files in os.walk(self._folder):
            unopened = [name for name in folders if name.startswith(".") or Path(parent, name).is_symlink()]
            folders[:] = [name for name in folders if name not in unopened]
            for entry in (*files, *unopened):
                found.append(Path(parent, entry).relative_to(self._folder).as_posix())
        return sorted(name for name in found if name not in ours)

    # What has to be made

    def _jobs_to_run(self) -> list[Job]:
        jobs = dict(self._site.jobs)
        if (self._folder / NO_JEKYLL).exists() and not self._record.is_removable(NO_JEKYLL):
            del jobs[NO_JEKYLL]  # The user's own file does the same, whatever it holds.
        return list(dict.fromkeys(jobs.values()))

    def _is_current(self, job: Job) -> bool:
        for name in job.names:
            if self._record.made_from.get(name) != self._digests[job] or not self._record.is_removable(name):
                return False
        return True

    def _was_published(self, name: str) -> bool:
        """`upgrade` and `export` may have written into the same folder, and share its record."""
        made_from = self._record.made_from.get(name)
        return made_from is not None and not made_from.startswith(PART_OF)

    # What must not be lost

    @cached_property
    def inputs(self) -> set[Path]:
        """The files that the site is made from, and all that a world names, even where it may not read them."""
        inventory = self._site.selection.full_inventory
        inputs = set(inventory.files)
        for job in self._digests:
            inputs.update(job.sources)
        anywhere = Resolver([Path(inventory.folder.anchor)], inventory.options.url_map)
        for path in inventory.reached_from(inventory.worlds):
            for link in inventory.links.get(path, ()):
                if file := link.file or anywhere.resolve(link.reference.url, link.base).path:
                    inputs.add(file)
        return inputs

    @cached_property
    def _input_identities(self) -> set[Hashable]:
        return set(map(identity, self.inputs)) - {None}

    def _is_input(self, name: str) -> bool:
        return identity(self._folder / name) in self._input_identities

    def _check_for_conflicts(self, force: bool) -> None:
        plan = OutputPlan(Writer(lambda: self.inputs, force=force, is_ours=self._record.is_ours))
        for job in self._outdated:
            for name in job.names:
                path = self._folder / name
                if self._will_be_cleared(path) or self._stays_as_an_input(job, name):
                    continue
                plan.add(Output(path, self._folder), partial(self._would_stay, job, name))
                for file in self._files_in_the_way(name):
                    plan.add_file_in_the_way(file)
        plan.check()

    def _files_in_the_way(self, name: str) -> Iterator[Path]:
        """Someone else's files that stand where the name needs a folder."""
        for parent in Path(name).parents[:-1]:
            path = self._folder / parent
            if path.is_file() and not self._will_be_cleared(path):
                yield path

    def _will_be_cleared(self, path: Path) -> bool:
        """Whether removing the stale files frees the path: it is a folder of them, or one under another spelling."""
        if path.is_symlink() or not path.exists():
            return False
        if path.is_dir():
            return all(self._will_be_cleared(entry) for entry in path.iterdir())
        return identity(path) in self._stale_identities or is_scratch_name(path.name)

    @cached_property
    def _stale_identities(self) -> set[Hashable]:
        paths = [self._folder / name for name in self._stale if self._record.is_removable(name)]
        # A file with a second hard link has the same identity under a name that may not be ours.
        return {identity(path) for path in paths if path.stat().st_nlink <= 1} - self._input_identities

    def _stays_as_an_input(self, job: Job, name: str) -> bool:
        """A file of the site that a world names is never replaced, but need not be if it is right already."""
        return (self._folder / name).is_file() and self._is_input(name) and self._would_stay(job, name)

    def _would_stay(self, job: Job, name: str) -> bool:
        try:
            contents = job.make(Sink())
        except WorldError:
            return False
        return _holds(self._folder / name, contents[job.names.index(name)])

    # Changing the folder

    def _remove_scratch_files(self) -> None:
        """A killed run leaves these, and a web server would hand them out like any other file."""
        for parent, folders, files in os.walk(self._folder):
            with reporting_write_errors(Path(parent)):
                for name in filter(is_scratch_name, files):
                    Path(parent, name).unlink()
                for name in filter(is_scratch_name, folders):
                    with suppress(FileNotFoundError):  # The killed run's workers may still be clearing up.
                        shutil.rmtree(Path(parent, name))
            folders[:] = [name for name in folders if not name.startswith(".")]

    def _remove(self, name: str) -> None:
        """Only a file that an earlier run published, that nobody has changed and that no world names is removed."""
        if not self._was_published(name):
            return
        if self._is_input(name):
            self._record.forget(name)  # It may be the only copy, so it is the user's from now on.
        elif self._record.remove(name):
            self.removed += 1

    def _move_into_place(self, job: Job, outcome: Outcome[Staged]) -> None:
        # A file that has lost something is made again next time, so that each run reports the loss.
        digest = "" if outcome.is_incomplete else self._digests[job]
        staged = outcome.result or {}
        for name in job.names:
            path = self._folder / name
            if name not in staged:
                self._remove(name)
                self.not_made.append(name)
            elif staged_file := staged[name]:
                self._record.move_into_place(staged_file, Output(path, self._folder), digest)
                self.written += 1
            else:
                if self._was_published(name) or not self._is_input(name):
                    self._record.add(path, digest)
                self.unchanged += 1


def _stage(folder: Path, staging: Path, job: Job, sink: Sink) -> Staged:
    """Run a job, and write what is new into the hidden folder `staging`. Only the main process changes the site."""
    staged: Staged = {}
    for name, content in zip(job.names, job.make(sink), strict=True):
        if content is None:
            continue
        if _holds(folder / name, content):
            staged[name] = None
            continue
        file = staging / hashlib.sha256(os.fsencode(name)).hexdigest()
        with reporting_write_errors(folder / name):
            if isinstance(content, Path):
                shutil.copyfile(content, file)
            else:
                file.write_bytes(content)
        staged[name] = file
    return staged


def _holds(path: Path, content: Content) -> bool:
    if path.is_symlink() or not path.is_file():
        return False
    if isinstance(content, Path):
        filecmp.clear_cache()  # The cache goes by size and time, which an edit can leave as they were.
        return filecmp.cmp(content, path, shallow=False)
    return content == path.read_bytes()
