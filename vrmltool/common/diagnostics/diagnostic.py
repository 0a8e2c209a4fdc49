"""One fault, and the place where it is."""

from dataclasses import dataclass
from typing import Generic, NamedTuple, Protocol, TypeVar

from vrmltool.common.diagnostics.codes import Severity


@dataclass(frozen=True)
class Location:
    """A line and a column, both counted from 1, with enough of the line to show a caret under the fault."""

    file: str
    line: int = 1
    column: int = 1
    width: int = 1  # characters marked, within this line
    excerpt: str = ""  # The line, or a part of it if it is long. It is empty if the text may not be shown.
    excerpt_column: int = 1  # the column at which the excerpt starts

    @property
    def position(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


class Locatable(Protocol):
    def locate(self, start: int, end: int) -> Location: ...


File_co = TypeVar("File_co", bound=Locatable, covariant=True)


class Place(NamedTuple, Generic[File_co]):
    """A span of a file's text. Lines are worked out only when a fault is reported."""

    file: File_co
    start: int
    end: int

    def locate(self) -> Location:
        return self.file.locate(self.start, self.end)


class Edit(NamedTuple):
    """Replace `text[start:end]` in the file that a diagnostic is about."""

    start: int
    end: int
    text: str


class Fingerprint(NamedTuple):
    """Checksums that tell a fault from others with the same code and subject. lint/fingerprints.py makes them."""

    position: str = ""  # of where its node stands among the others
    content: str = ""  # of what is written in and around its node
    values: tuple[str, ...] = ()  # of what is wrong, where the subject does not say it all


@dataclass(frozen=True)
class Diagnostic:
    """One fault. It is plain data, so that it can be sent between processes."""

    code: str
    severity: Severity
    message: str
    location: Location
    hint: str | None = None
    related: tuple[Location, str] | None = None  # a second place, and what is there
    fix: tuple[Edit, ...] = ()  # There are edits only if the fault has one evident meaning.
    lost: bool = False  # Whether geometry or behaviour is missing from a command's result.

    # Only `validate` sets these.
    count: int = 1  # the faults that it stands for
    repeats: tuple[Location, ...] = ()  # where the next of those are
    subject: str = ""  # what is at fault, in words that do not depend on the layout of the file
    long_subject: str = ""  # a checksum of the whole subject, if `subject` has cut a part of it short
    fingerprint: Fingerprint = Fingerprint()  # noqa: RUF009 - It is immutable.

    # The word that was probably meant in place of the marked text. An editor offers it even where there is no `fix`.
    suggestion: str | None = None

    def __str__(self) -> str:
        return f"{self.location.position}: {self.severity}[{self.code}]: {self.message}"


class Change(NamedTuple):
    """A fix that was applied: the fault's code and place, and what was done."""

    code: str
    location: Location
    description: str
