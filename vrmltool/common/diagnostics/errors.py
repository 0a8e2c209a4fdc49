"""The exceptions with which work stops early."""

from vrmltool.common.diagnostics.codes import Code
from vrmltool.common.diagnostics.diagnostic import Diagnostic, Locatable, Place


class WorldError(Exception):
    """A world cannot be worked on at all, because it is not VRML or is past a limit. The exit status is 1."""

    def __init__(self, diagnostic: Diagnostic) -> None:
        super().__init__(diagnostic)
        self.diagnostic = diagnostic

    @classmethod
    def at(cls, code: Code, place: Place[Locatable], message: str, hint: str | None = None) -> "WorldError":
        return cls(Diagnostic(code.name, code.severity, message, place.locate(), hint, lost=True))


class CallError(Exception):
    """The call is wrong, or the machine lacks something. The exit status is 2."""


class SetupError(CallError):
    """The machine lacks something that every file of a run needs, so the run stops."""
