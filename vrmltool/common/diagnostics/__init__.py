"""Faults, and how they are collected.

Other packages report a `Code` with a `Place` and a message to a `Sink`, which gives them back as `Diagnostic`s: plain
data, each fault once, with a bounded number of each kind. Every code is defined once, in `catalogue` or beside its lint
rule. `quoted` and `printable` make a world's text safe to put in a message.
"""

from vrmltool.common.diagnostics.codes import CATALOGUE, Code, Severity
from vrmltool.common.diagnostics.diagnostic import Change, Diagnostic, Edit, Fingerprint, Location, Place
from vrmltool.common.diagnostics.errors import CallError, SetupError, WorldError
from vrmltool.common.diagnostics.sink import Sink
from vrmltool.common.diagnostics.wording import (
    closest,
    did_you_mean,
    hint_for,
    plural,
    printable,
    printable_lines,
    quoted,
)

__all__ = [
    "CATALOGUE",
    "CallError",
    "Change",
    "Code",
    "Diagnostic",
    "Edit",
    "Fingerprint",
    "Location",
    "Place",
    "SetupError",
    "Severity",
    "Sink",
    "WorldError",
    "closest",
    "did_you_mean",
    "hint_for",
    "plural",
    "printable",
    "printable_lines",
    "quoted",
]
