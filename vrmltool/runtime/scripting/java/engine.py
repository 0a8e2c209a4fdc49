"""The engine for a Script whose program is Java."""

import os
import re
from pathlib import Path
from typing import Any, NamedTuple

from vrmltool.common.diagnostics import WorldError, printable, quoted
from vrmltool.common.diagnostics.catalogue.running import SCRIPT_ERROR, SCRIPT_SYNTAX
from vrmltool.common.source import LINE_END, Source
from vrmltool.language.scene import Node
from vrmltool.runtime.scripting.java.classes import code_of, name_in_class_file, name_in_source, package_root
from vrmltool.runtime.scripting.java.jdk import APIS, JVM_OPTIONS, OLD_CLASS_OPTIONS, CompileError, Jdk, environment
from vrmltool.runtime.scripting.process import ScriptProcess
from vrmltool.runtime.scripting.programs import CannotRun, read_program_file
from vrmltool.runtime.scripting.remote import LanguageHost, RemoteScript, ScriptContext

SMALLEST_HEAP_KB = 16_384
LARGEST_CLASS = 16_000_000
STANDARD_IMPORT = re.compile(r"\bvrml\s*\.\s*(?:node|field)\b")
IMPORT = re.compile(r"\b(?:import|package)\s+([\w$.]+?)(?:\.\*)?\s*;")
WORD = re.compile(r"[\w$]+")


class JavaClass(NamedTuple):
    name: str
    class_path: list[Path]


class Jvm(LanguageHost):
    def __init__(self, context: ScriptContext) -> None:
        super().__init__(context)
        self._jdk = Jdk()
        self._programs: dict[Path, JavaClass | CannotRun | None] = {}
        folders = os.environ.get("CLASSPATH", "").split(os.pathsep)
        self._more_classes = [Path(folder).absolute() for folder in folders if folder]

    def start(self) -> ScriptProcess:
        api, heap = self._jdk.api, max(SMALLEST_HEAP_KB, self.context.limits.script_bytes // 1024)
        command = [self._jdk.java, *JVM_OPTIONS, *OLD_CLASS_OPTIONS, f"-Xmx{heap}k", f"-XX:MaxMetaspaceSize={heap}k"]
        command += ["-cp", str(api / "host"), "vrmltool.Main", *(str(api / api_name) for api_name in APIS)]
        return ScriptProcess(command, self.context.longest_line, environment())

    def script(self, node: Node, path: Path) -> "Java | None":
        """Return the engine for a .class or a .java file, or None after a compile error. Raises CannotRun."""
        if path not in self._programs:
            try:
                is_compiled = path.suffix.lower() == ".class"
                self._programs[path] = self._load(path) if is_compiled else self._compile(path, node)
            except CannotRun as reason:
                self._programs[path] = reason
            except WorldError as error:
                self._programs[path] = CannotRun(error.diagnostic.message, error.diagnostic.hint)
        program = self._programs[path]
        if isinstance(program, CannotRun):
            raise program
        return Java(node, self, program) if program else None

    def _load(self, path: Path) -> JavaClass:
        try:
            with path.open("rb") as stream:
                name = name_in_class_file(stream.read(LARGEST_CLASS))
        except OSError as error:
            raise CannotRun(f"{quoted(path.name)} cannot be read: {error.strerror}") from None
        if name is None:
            raise CannotRun(f"{quoted(path.name)} is not a Java class file")
        assert self._jdk.api  # This builds the API now, so that a machine which cannot is reported as such.
        return JavaClass(name, [*self._more_classes, package_root(path, name)])  # B.6.6 gives this order.

    def _compile(self, path: Path, node: Node) -> JavaClass | None:
        # 1. Gather the source and the sources that it refers to.
        main = read_program_file(path, self.context.world.budget)
        name = name_in_source(main.text, path.stem)
        class_path = [*self._more_classes, package_root(path, name)]
        # javac wants a public class in a file of its name, which the sources of 1996 did not always mind.
        sources = self._with_helpers({name.replace(".", "/") + ".java": main}, class_path[-1])
        texts = {file: source.text for file, source in sources.items()}
        # 2. Compile against each API in turn, starting with the API that the sources appear to use.
        likely_api = "standard" if any(STANDARD_IMPORT.search(code_of(text)) for text in texts.values()) else "draft"
        errors = []
        for api_name in sorted(APIS, key=lambda candidate: candidate != likely_api):
            try:
                return JavaClass(name, [self._jdk.compiled(texts, api_name, class_path), *class_path])
            except CompileError as error:
                errors.append(error)
        # 3. Neither API fits, so report the error against the likelier API.
        source = sources.get(errors[0].file, main)
        line_starts = [0, *(found.end() for found in LINE_END.finditer(source.text))]
        start = line_starts[: errors[0].line][-1]
        related = (node.place(), "the Script, which is not run")
        self.context.sink.report(SCRIPT_SYNTAX, source.place(start), errors[0].message, related=related, lost=True)
        return None

    def _with_helpers(self, sources: dict[str, Source], root: Path) -> dict[str, Source]:
        """Add the sources that these may refer to and that have no class file, so that the cache sees them change."""
        world = self.context.world
        waiting = list(sources.values())
        for source in waiting:
            code = code_of(source.text)
            words = set(WORD.findall(code))
            packages = {""}
            for imported in IMPORT.findall(code):  # An import names a package, or a class within one.
                packages.add(imported)
                packages.add(imported.rpartition(".")[0])
            for package in sorted(packages):
                for path in sorted(root.joinpath(*package.split(".")).glob("*.java")):
                    file = path.relative_to(root).as_posix()
                    wanted = path.stem in words and file not in sources and not path.with_suffix(".class").exists()
                    if wanted and world.files.resolver.resolve(path.name, path).path:
                        sources[file] = read_program_file(path, world.budget)
                        waiting.append(sources[file])
        return sources


class Java(RemoteScript):
    is_timed_while_waiting = True  # See WAITING_FACTOR in Channel.java.

    def __init__(self, node: Node, host: LanguageHost, program: JavaClass) -> None:
        super().__init__(node, host)
        self._program = program
        self._events: list[Any] = []

    def initialize(self, timestamp: float) -> None:
        name, class_path = self._program
        interface = self.bridge.interface()
        if self.call(name, "load", timestamp, name, list(map(str, class_path)), interface["node"], interface["fields"]):
            self.call("initialize", "initialize", timestamp)
        else:
            self.stop()

    def receive(self, name: str, value: Any, timestamp: float) -> None:
        """Hold the event back, because those of one timestamp go to processEvents together (B.4.3.1)."""
        kind = self.node.kind.fields[name].type
        self._events.append([name, kind.name, self.context.codec.encode(value, kind)])

    def events_processed(self, timestamp: float) -> None:
        events, self._events = self._events, []
        self.call("processEvents", "receive", timestamp, *events)
        self.call("eventsProcessed", "eventsProcessed", timestamp)

    def shutdown(self, timestamp: float) -> None:
        self.call("shutdown", "shutdown", timestamp)
        self.drop(timestamp)

    def report_error(self, function: str, message: str, trace: str) -> None:
        where = f", in {printable(trace[:200])}" if trace else ""
        self.context.sink.report(SCRIPT_ERROR, self.node.place(), message + where, lost=True)
