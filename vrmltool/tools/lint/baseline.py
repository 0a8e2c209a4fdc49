"""A record of the faults that a library already has, so that only new ones are reported.

The file is JSON, sorted. `files` holds the faults by path from the baseline's folder, then by code, then by subject.
It holds no lines and no messages, as both change when the fault does not. A subject has one of two things:

- A list with a string for each fault, whose words are its count and its fingerprint: `COUNT POSITION CONTENT VALUE...`.
- A number, which accepts that many faults whichever they are. Version 1 has only these, and they stay in a later
  version until their file is recorded again.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from vrmltool.common.diagnostics import CallError, Diagnostic, Fingerprint, printable
from vrmltool.common.unpacked import known_path
from vrmltool.files.archives import may_exist
from vrmltool.files.folders import relative_path
from vrmltool.tools.lint.findings import UNCHECKED
from vrmltool.tools.lint.fingerprints import MOST_VALUES
from vrmltool.tools.lint.survey import faulty_values

FORMAT = "vrmltool-baseline"
VERSION = 2
READABLE_VERSIONS = (1, 2)


class BaselineFault(NamedTuple):
    """One diagnostic, as a baseline has it."""

    size: int  # A diagnostic may speak of several values of a list, and this is their number.
    fingerprint: Fingerprint

    @classmethod
    def of(cls, diagnostic: Diagnostic) -> "BaselineFault":
        return cls(faulty_values(diagnostic.message), diagnostic.fingerprint)

    @classmethod
    def parse(cls, text: str) -> "BaselineFault":
        """Raises ValueError."""
        size, position, content, *values = text.split(" ")
        return cls(int(size), Fingerprint(position, content, tuple(values)))

    def __str__(self) -> str:
        position, content, values = self.fingerprint
        return " ".join([str(self.size), position, content, *values])

    def covers(self, found: "BaselineFault") -> bool:
        """Whether nothing is wrong in `found` that was not wrong in this fault."""
        if self.size > MOST_VALUES and found.size < self.size:
            return True  # So many values have only one checksum, which mending some of them changes.
        return found.size <= self.size and Counter(found.fingerprint.values) <= Counter(self.fingerprint.values)


Key = tuple[str, str]  # A code and a subject.
Entry = list[BaselineFault] | int

# A fault is paired with a listed fault that has the same key by one of these functions. The surest key comes first.
PAIRINGS: tuple[Callable[[Fingerprint], Hashable], ...] = (
    lambda fingerprint: fingerprint,
    lambda fingerprint: (fingerprint.content, fingerprint.values),
    lambda fingerprint: fingerprint.position,
    lambda fingerprint: fingerprint.content,
)


class Obsolete(NamedTuple):
    """An entry that lists more faults than there are."""

    file: str
    code: str
    subject: str


class Baseline:
    def __init__(self, path: Path, files: dict[str, dict[Key, Entry]] | None = None) -> None:
        self.path = path
        self._folder = path.resolve().parent
        self._files = files or {}

    @classmethod
    def read(cls, path: Path) -> "Baseline":
        """Raises CallError."""
        import json  # A run without a baseline does not pay for this.

        name = printable(str(path))
        if not path.is_file():
            raise CallError(f"there is no baseline {name}; --write-baseline writes one")
        try:
            stored = json.loads(path.read_bytes())
        except (ValueError, RecursionError) as error:
            where = f":{error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
            raise CallError(f"{name}{where}: this is not valid JSON, as a baseline is") from None
        if not (isinstance(stored, dict) and stored.get("format") == FORMAT):
            raise CallError(f"{name} is not a baseline")
        if stored.get("version") not in READABLE_VERSIONS:
            raise CallError(f"{name} is a baseline of another version; this vrmltool reads versions up to {VERSION}")
        try:
            return cls(path, {file: _entries(codes) for file, codes in stored["files"].items()})
        except (AttributeError, KeyError, TypeError, ValueError):
            raise CallError(f"{name} is damaged: `files` has to hold faults by file, code and subject") from None

    def as_bytes(self) -> bytes:
        import json

        files: dict[str, dict[str, dict[str, list[str] | int]]] = {}
        for file, entries in sorted(self._files.items()):
            for (code, subject), entry in sorted(entries.items()):
                stored = entry if isinstance(entry, int) else sorted(map(str, entry))
                files.setdefault(file, {}).setdefault(code, {})[subject] = stored
        text = json.dumps({"format": FORMAT, "version": VERSION, "files": files}, indent=2, ensure_ascii=False)
        return f"{text}\n".encode(errors="backslashreplace")  # The bytes of a name that is not UTF-8 become escapes.

    def new_among(self, file: Path, diagnostics: list[Diagnostic]) -> list[Diagnostic]:
        """Those of a file's diagnostics that are not listed, in order of position."""
        entries = self._files.get(self._name_of(file), {})
        new = []
        for (code, subject), found in _by_key(diagnostics).items():
            entry = entries.get((code, subject))
            if entry is None or code in UNCHECKED:
                new += found
            elif isinstance(entry, int):
                new += _beyond_count(entry, found)
            else:
                new += _unpaired(entry, found)
        return sorted(new, key=lambda fault: (fault.location.line, fault.location.column, fault.code))

    def obsolete_in(self, file: Path, found: list[Diagnostic], was_sought: Callable[[str], bool]) -> Iterator[Obsolete]:
        """The entries of a file that are gone or have shrunk, among the codes that were looked for."""
        name = self._name_of(file)
        found_by_key = _by_key(found)
        for (code, subject), entry in sorted(self._files.get(name, {}).items()):
            listed = entry if isinstance(entry, int) else sum(fault.size for fault in entry)
            has_shrunk = _count(found_by_key.get((code, subject), [])) < listed
            if code in UNCHECKED or (has_shrunk and was_sought(code)):
                yield Obsolete(name, code, subject)

    def of_deleted_files(self) -> list[Obsolete]:
        """The entries of the files that no longer exist."""
        obsolete = []
        for name, entries in self._files.items():
            if not may_exist(self._folder / name):
                obsolete += [Obsolete(name, code, subject) for code, subject in sorted(entries)]
        return obsolete

    def record(self, file: Path, found: list[Diagnostic], was_sought: Callable[[str], bool]) -> None:
        """Replace a file's entries. Those of the codes that were not looked for stay."""
        name = self._name_of(file)
        entries = {key: entry for key, entry in self._files.get(name, {}).items() if not was_sought(key[0])}
        for key, diagnostics in _by_key(found).items():
            if key[0] not in UNCHECKED:
                entries[key] = [BaselineFault.of(diagnostic) for diagnostic in diagnostics]
        self._files[name] = entries

    def forget_deleted_files(self) -> None:
        for name in {entry.file for entry in self.of_deleted_files()}:
            del self._files[name]

    def _name_of(self, file: Path) -> str:
        known = known_path(file)
        real = file if known == file else known.resolve()
        return relative_path(real, self._folder).as_posix()


def _by_key(diagnostics: Iterable[Diagnostic]) -> dict[Key, list[Diagnostic]]:
    groups: dict[Key, list[Diagnostic]] = {}
    for diagnostic in diagnostics:
        groups.setdefault((diagnostic.code, diagnostic.subject), []).append(diagnostic)
    return groups


def _count(diagnostics: list[Diagnostic]) -> int:
    return sum(faulty_values(diagnostic.message) for diagnostic in diagnostics)


def _beyond_count(listed: int, found: list[Diagnostic]) -> list[Diagnostic]:
    """All the faults of a subject if there are more than are listed, since a count does not tell which are new."""
    count = _count(found)
    if count <= listed:
        return []
    return _with_note(found, f"the baseline lists {listed:,} such here, and now there are {count:,}")


def _unpaired(listed: list[BaselineFault], found: list[Diagnostic]) -> list[Diagnostic]:
    """The faults of a subject that pair with no listed fault. A listed fault is paired at most once."""
    for key_of in PAIRINGS:
        waiting: dict[Hashable, deque[BaselineFault]] = defaultdict(deque)
        for fault in listed:
            waiting[key_of(fault.fingerprint)].append(fault)
        unpaired = []
        for diagnostic in found:
            candidates = waiting[key_of(diagnostic.fingerprint)]
            if candidates and candidates[0].covers(BaselineFault.of(diagnostic)):
                candidates.popleft()
            else:
                unpaired.append(diagnostic)
        found = unpaired
        listed = list(chain.from_iterable(waiting.values()))
    return _with_note(found, "the baseline has such a fault, but in another node or with other values")


def _with_note(diagnostics: list[Diagnostic], note: str) -> list[Diagnostic]:
    return [replace(fault, hint=f"{fault.hint}; {note}" if fault.hint else note) for fault in diagnostics]


def _entries(codes: Any) -> dict[Key, Entry]:
    """One file's entries, from what JSON holds. Raises one of several errors if that has another form."""
    entries: dict[Key, Entry] = {}
    for code, subjects in codes.items():
        for subject, stored in subjects.items():
            if type(stored) is int and stored > 0:
                entries[code, subject] = stored
            elif isinstance(stored, list):
                entries[code, subject] = [BaselineFault.parse(text) for text in stored]
            else:
                raise TypeError
    return entries
