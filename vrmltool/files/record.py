"""The checksums of the files that we wrote into a folder, so that a later run can tell them from the user's."""

import hashlib
import json
import os
from contextlib import suppress
from pathlib import Path

from vrmltool.common.diagnostics import CallError, printable
from vrmltool.files.outputs import CHECKED, Output, Writer
from vrmltool.files.writing import reporting_write_errors

RECORD_NAME = ".vrmltool-record.json"
JOURNAL_NAME = ".vrmltool-journal.jsonl"
VERSION = 1
JOURNAL_VERSION = 1
PART_OF = "part of "  # `made_from` starts with this for the files of `export --split`, and never for those of a site.


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class ChecksumRecord:
    """The record of one output folder, in a hidden file: `{"version": 1, "sha256": {"name": "..."}}`.

    A name is a file's path from the folder, with forward slashes. Files that a later run may remove also stand under
    `"made_from"`, each with a digest of what it was made from.

    The record is saved at the end of a run. Until then a journal beside it has a line for each file that is about to
    take its place, so that a run that is killed leaves no file of ours unaccounted for.
    """

    def __init__(self, folder: Path, *, force: bool = False) -> None:
        """Raises CallError if the folder has a record that this release cannot read, unless `force` discards it."""
        self._folder = folder
        self._output = Output(folder / RECORD_NAME, folder)
        self._journal = folder / JOURNAL_NAME
        self._writer = Writer(force=force, is_ours=lambda _: True)
        self._writer.check([self._output, Output(self._journal, folder)])
        self._checksums: dict[str, str] = {}
        self.made_from: dict[str, str] = {}
        self._changed = False
        for path, read in ((self._output.path, self._read_record), (self._journal, self._read_journal)):
            try:
                read(path.read_bytes())
            except (FileNotFoundError, NotADirectoryError):
                pass
            except (ValueError, TypeError, KeyError, RecursionError):
                if not force:
                    problem = "is damaged, or is from a later vrmltool; --force starts it anew"
                    raise CallError(f"{printable(str(path))} {problem}") from None
                self._changed = True

    def _read_record(self, data: bytes) -> None:
        stored = json.loads(data)
        if stored["version"] != VERSION:
            raise ValueError
        for name, sha256 in dict(stored["sha256"]).items():
            self._note(name, sha256, None)
        for name, made_from in dict(stored.get("made_from", {})).items():
            self._note(name, stored["sha256"][name], str(made_from))
        self._changed = False

    def _read_journal(self, data: bytes) -> None:
        self._changed = True
        for line in data.splitlines():
            try:
                entry = json.loads(line)
            except ValueError:
                continue  # The run was killed while it wrote this line, and so before it moved the file.
            if entry["version"] != JOURNAL_VERSION:
                raise ValueError
            self._note_if_arrived(entry["name"], entry["sha256"], entry["made_from"])

    @property
    def names(self) -> list[str]:
        return sorted(self._checksums)

    def is_ours(self, path: Path) -> bool:
        """Whether the file is as a run left it."""
        recorded = self._checksums.get(self._name_of(path))
        return recorded is not None and recorded == checksum(path)

    def is_removable(self, name: str) -> bool:
        """Whether the name leads to a file that is as a run left it, and not by way of a link."""
        path = self._folder / name
        return self._lies_inside(name) and path.is_file() and self.is_ours(path)

    def add(self, path: Path, made_from: str | None = None) -> None:
        """Note a file that is in its place already."""
        self._note(self._name_of(path), checksum(path), made_from)

    def move_into_place(self, staged: Path, output: Output, made_from: str | None = None) -> None:
        """Make a finished file the output, whose conflicts have been looked for already. Raises CallError."""
        name, sha256 = self._name_of(output.path), checksum(staged)
        entry = {"version": JOURNAL_VERSION, "name": name, "sha256": sha256, "made_from": made_from}
        with reporting_write_errors(self._journal):
            if self._journal.is_symlink():
                self._journal.unlink()
            with self._journal.open("a", encoding="ascii") as journal:
                journal.write(f"\n{json.dumps(entry)}")  # The line break ends a line that a killed run left open.
        try:
            with CHECKED.writing(output) as scratch:
                staged.replace(scratch)
        except BaseException:  # Ctrl-C may come just before the file arrives, or just after.
            self._note_if_arrived(name, sha256, made_from)
            raise
        self._note(name, sha256, made_from)

    def remove(self, name: str) -> bool:
        """Forget a file, and delete it if it is removable. Returns whether it was deleted. Raises CallError."""
        is_removable = self.is_removable(name)
        if is_removable:
            with reporting_write_errors(self._folder / name):
                (self._folder / name).unlink()
        if self._lies_inside(name):
            for folder in Path(name).parents[:-1]:
                with suppress(OSError):  # The folder is not empty, or is gone.
                    (self._folder / folder).rmdir()
        self.forget(name)
        return is_removable

    def forget(self, name: str) -> None:
        self._checksums.pop(name, None)
        self.made_from.pop(name, None)
        self._changed = True

    def save(self) -> None:
        """Write the record, which then has all that the journal had. Raises CallError."""
        if not self._changed:
            return
        stored = {"version": VERSION, "sha256": self._checksums, "made_from": self.made_from}
        text = json.dumps(stored, indent=0, sort_keys=True)
        self._writer.write(self._output, f"{text}\n".encode())
        with reporting_write_errors(self._journal):
            self._journal.unlink(missing_ok=True)
        self._changed = False

    def _note(self, name: str, sha256: str, made_from: str | None) -> None:
        if not isinstance(name, str):
            raise TypeError
        self._checksums[name] = sha256
        if made_from is None:
            self.made_from.pop(name, None)
        else:
            self.made_from[name] = made_from
        self._changed = True

    def _note_if_arrived(self, name: str, sha256: str, made_from: str | None) -> None:
        """Note a file whose move was interrupted, unless the file that it was to replace is still there."""
        path = self._folder / name
        has_arrived = self._lies_inside(name) and path.is_file() and checksum(path) == sha256
        if has_arrived or name not in self._checksums:
            self._note(name, sha256, made_from)
        self._changed = True

    def _name_of(self, path: Path) -> str:
        return path.relative_to(self._folder).as_posix()

    def _lies_inside(self, name: str) -> bool:
        """Anyone may have written the record, so a name in it must not lead out of the folder."""
        if Path(name).anchor or ".." in Path(name).parts or "\0" in name:
            return False
        return Path(os.path.realpath(self._folder / name)) == self._folder.resolve() / name
