"""Kinds of fault. A code enters CATALOGUE when the module that defines it is imported."""

from dataclasses import dataclass
from enum import StrEnum


class Severity(StrEnum):
    ERROR = "error"  # The file breaks the grammar, or a "shall" of the standard.
    WARNING = "warning"  # The result is undefined or probably not meant, or the file was saved wrongly.


@dataclass(frozen=True)
class Code:
    """A kind of fault, with what `vrml explain` says about it.

    `wrong` and `right` are small worlds that the tests validate. One that does not start
    with `#VRML` gets the VRML97 header. Only codes that a single text file cannot show
    to `vrml validate` leave them empty.
    """

    name: str
    severity: Severity
    summary: str
    explanation: str
    wrong: str = ""
    right: str = ""

    def __post_init__(self) -> None:
        if CATALOGUE.setdefault(self.name, self) != self:
            raise ValueError(f"the code {self.name} is defined twice")


CATALOGUE: dict[str, Code] = {}
