"""The engine for a Script whose program is ECMAScript."""

import json
import os
import sys
from collections.abc import Container, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import _quickjs

from vrmltool.common.diagnostics import Place, did_you_mean, printable, quoted
from vrmltool.common.diagnostics.catalogue.running import (
    SCRIPT_ERROR,
    SCRIPT_SYNTAX,
    UNASSIGNED_VARIABLE,
    UNKNOWN_BROWSER_PROPERTY,
)
from vrmltool.common.source import Source
from vrmltool.language.scene import Node
from vrmltool.language.schema.fields import MFNode
from vrmltool.language.schema.x3d import RENAMED
from vrmltool.language.syntax.ecmascript import Construct, ParsedProgram, parse_program
from vrmltool.runtime.scripting.bridge import declared_fields
from vrmltool.runtime.scripting.ecmascript.batching import batchable_event_ins
from vrmltool.runtime.scripting.ecmascript.syntax import POSITION, Analysis, analyse
from vrmltool.runtime.scripting.process import LimitExceeded, ProcessDied, ScriptProcess
from vrmltool.runtime.scripting.programs import Program, offset_of
from vrmltool.runtime.scripting.remote import PROTOCOL_ERRORS, LanguageHost, RemoteScript, encode
from vrmltool.runtime.simulation.scripts.browser_node import BROWSER

PARTS_OF_NAMES = ("identifier", "this", "member_expression", "property_identifier")
HERE = Path(__file__).parent
PRELUDE_FILES = ("vectors", "nodes", "arrays", "matrix", "browser", "contact", "noise", "x3d", "x3d_values", "script")
COLLECTION_CALLS = 5  # Finding the nodes that Scripts hold may take as long as this many calls.


@cache
def prelude() -> str:
    """Return the source of the annex's objects. The files share one scope, and return the function that takes calls."""
    parts = "\n".join((HERE / "js" / f"{name}.js").read_text(encoding="utf-8") for name in PRELUDE_FILES)
    arguments = f"globalThis, host, collect, {json.dumps(_x3d_field_names())}"
    return f"(function (global, host, collect, x3dFieldNames) {{ 'use strict';\n{parts}\n}})({arguments})"


def _x3d_field_names() -> dict[str, dict[str, str]]:
    """For each name that X3D gives to a field, VRML97's name for the field in each node type."""
    names: dict[str, dict[str, str]] = {}
    for type_name, renamed in RENAMED.items():
        for vrml97_name, x3d_name in renamed.items():
            names.setdefault(x3d_name, {})[type_name] = vrml97_name
    return names


@cache
def first_line() -> int:
    """Return the line number at which a script's text starts. It is past the prelude's, so that traces are clear."""
    return prelude().count("\n") + 2


class QuickJS(LanguageHost):
    def start(self) -> ScriptProcess:
        library = Path(_quickjs.__file__).parent
        memory = self.context.limits.script_bytes
        command = [sys.executable, "-I", "-S", str(HERE / "worker.py"), str(library), str(memory)]
        text = prelude().encode()
        environment = {**os.environ, "TZ": "UTC"}
        return ScriptProcess(command, self.context.longest_line, environment, b"%d\n%b" % (len(text), text))

    def held_nodes(self) -> list[Node] | None:
        with suppress(LimitExceeded, ProcessDied, *PROTOCOL_ERRORS):
            for script in list(self.scripts):
                script.connect()
            return list(self.context.codec.decode(self._collector_command("held"), MFNode))
        return None

    def keep_only(self, nodes: Container[Node]) -> None:
        forgotten = self.context.codec.keep_only(nodes)
        with suppress(LimitExceeded, ProcessDied):
            self._collector_command("forget", forgotten)

    def _collector_command(self, command: str, *arguments: Any) -> Any:
        """Send a command that concerns all the Scripts. It is not logged for replay, as no Script can notice it."""
        seconds = COLLECTION_CALLS * self.context.limits.script_milliseconds / 1000
        return self.child.request(seconds, 0, encode([command, 0, *arguments]).encode())

    def script(self, node: Node, program: Program) -> "Ecmascript | None":
        analysis = analyse(program)
        problems = [analysis.error] if analysis.error else analysis.repairs
        for problem in problems:
            place = program.place(problem.offset)
            self.context.sink.report(SCRIPT_SYNTAX, place, printable(problem.message), lost=bool(analysis.error))
        return None if analysis.error else Ecmascript(node, self, program, analysis)


class Ecmascript(RemoteScript):
    replayable = True

    def __init__(self, node: Node, host: QuickJS, program: Program, analysis: Analysis) -> None:
        super().__init__(node, host)
        self.node_holder = host
        self.bridge.on_warning = self.report_warning
        self._missing_callee: str | None = None
        self._program = program
        self._text = analysis.text
        self._batchable = batchable_event_ins(analysis, declared_fields(node))
        self.wants_events_processed = "eventsProcessed" in self._text

    def initialize(self, timestamp: float) -> None:
        settings = {"text": self._text, "firstLine": first_line(), "isVrmlScript": self._program.is_vrmlscript}
        settings["isX3d"] = self.node.file.has_x3d_scripts
        self.call("", "load", timestamp, settings | self.bridge.interface())
        if "initialize" in self._text:
            self.call("initialize", "call", timestamp, "initialize")

    def receive(self, name: str, value: Any, timestamp: float) -> None:
        kind = self.node.kind.fields[name].type
        self.call(name, "receive", timestamp, name, kind.name, self.context.codec.encode(value, kind))

    def can_batch(self, name: str) -> bool:
        return name in self._batchable

    def receive_batch(self, events: Sequence[tuple[str, Any, float]]) -> None:
        fields = self.node.kind.fields
        batch = []
        for name, value, timestamp in events:
            kind = fields[name].type
            batch.append((timestamp, name, kind.name, self.context.codec.encode(value, kind)))
        first_name = events[0][0]
        last_timestamp = events[-1][2]
        self.call(first_name, "receiveAll", last_timestamp, *batch)

    def events_processed(self, timestamp: float) -> None:
        self.call("eventsProcessed", "call", timestamp, "eventsProcessed")

    def shutdown(self, timestamp: float) -> None:
        if "shutdown" in self._text:
            self.call("shutdown", "call", timestamp, "shutdown")
        self.drop(timestamp)

    def place_of(self, function: str) -> Place[Source]:
        declarations = parse_program(self._program.text).function_declarations(function) if function else []
        return self._program.place(declarations[-1].start, len(function)) if declarations else self.node.place()

    def report_warning(self, what: str, name: str, trace: str) -> None:
        """Report a "variable", or a "property" of the Browser, that the program has used and that has no value."""
        text, position = self._program.text, _position_in(trace)
        uses = _uses(parse_program(text), what, name)
        line_start = offset_of(text, position[0], 1) if position else 0
        use = next((use for use in uses if use.end > line_start), uses[0] if uses else None)
        user = use.with_parentheses().parent if use else None
        if use and use.role in ("function", "constructor"):  # The call is about to throw, and that is reported.
            self._missing_callee = f"Browser.{name}" if what == "property" else name
            return
        if user and user.operator == "typeof":
            return
        place = self._program.place(use.end - len(name), len(name)) if use else self.node.place()
        if what == "property":
            message = f"the Browser has no property {quoted(name)}"
            hint = did_you_mean(name, BROWSER.fields)
            self.context.sink.report(UNKNOWN_BROWSER_PROPERTY, place, message, hint=hint)
        else:
            message = f"{quoted(name)} is read before it has a value"
            hint = did_you_mean(name, self.node.kind.fields)
            self.context.sink.report(UNASSIGNED_VARIABLE, place, message, hint=hint)

    def report_error(self, function: str, message: str, trace: str) -> None:
        place = self.place_of(function)
        callee, self._missing_callee = self._missing_callee, None
        if position := _position_in(trace):
            text = self._program.text
            offset = offset_of(text, *position)
            place = self._program.place(offset)
            if message.endswith(": not a function"):
                callee = callee or _callee(text, offset)
                if callee:
                    message = f"TypeError: {quoted(callee)} is not a function"
        related = None if place.file is self.node.file else (self.node.place(), "run by this Script")
        self.context.sink.report(SCRIPT_ERROR, place, message, related=related, lost=True)


def _uses(program: ParsedProgram, what: str, name: str) -> list[Construct]:
    """Return the expressions that name a global "variable", or a "property" of the Browser."""
    if what == "variable":
        return [identifier.construct for identifier in program.occurrences(name)]
    uses = []
    for browser in program.occurrences("Browser"):
        access = browser.construct.parent
        member = access.child("property") if access else None
        if access and member and program.spelling(member) == name:
            uses.append(access)
    return uses


def _position_in(trace: str) -> tuple[int, int] | None:
    """Return the line and the column of a stack trace's innermost frame that is in the program."""
    for line, column in POSITION.findall(trace):
        line_in_program = int(line) - first_line() + 1
        if line_in_program > 0:
            return line_in_program, int(column)
    return None


def _callee(text: str, offset: int) -> str | None:
    """Return the name that is called at `offset`. QuickJS does not say what it failed to call, but points into it."""
    program = parse_program(text)
    for callee in program.root.walk():
        if callee.role != "function" or not callee.start <= offset <= callee.end:
            continue
        if all(part.kind in PARTS_OF_NAMES for part in callee.walk()):
            return program.spelling(callee)
        method = callee.child("property")  # Of `nodes[0].grow()`, only the last name is given.
        if method and offset >= method.start - 1:
            return program.spelling(method)
    return None
