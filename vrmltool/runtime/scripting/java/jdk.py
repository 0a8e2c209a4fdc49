"""Finds the JDK, compiles with it, and keeps the results in a private cache."""

import hashlib
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import platformdirs

from vrmltool.common.diagnostics import printable
from vrmltool.runtime.scripting.programs import CannotRun

HERE = Path(__file__).parent
APIS = ("standard", "draft")
# These make the JVM small and quick to start, with the same numbers and dates everywhere and no files of its own.
JVM_OPTIONS = (
    "-XX:+UseSerialGC",
    "-XX:TieredStopAtLevel=1",
    "-XX:-UsePerfData",
    "-Duser.language=en",
    "-Duser.country=US",
    "-Duser.timezone=UTC",
    "-Djava.awt.headless=true",
)
# The JVMs of the 1990s did not verify local classes, and their compilers wrote code that today's verifier refuses, such
# as invokespecial for a final method of another class. Verifying protects nothing here: a class runs with all rights.
# A class that is really broken may then crash the JVM, which must leave no report in the current folder.
OLD_CLASS_OPTIONS = (
    "-XX:+IgnoreUnrecognizedVMOptions",
    "-XX:+UnlockDiagnosticVMOptions",
    "-XX:-BytecodeVerificationRemote",
    "-XX:+SuppressFatalErrorMessage",
    "-XX:-CreateCoredumpOnCrash",
    "-XX:-PrintWarnings",
)
# A JVM adds the options in these to its own. They could choose a second garbage collector, or lift our limit on memory.
OPTION_VARIABLES = ("JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS", "JDK_JAVA_OPTIONS", "JDK_JAVAC_OPTIONS")
COMPILE_SECONDS = 120
FIRST_ERROR = re.compile(r"^(.+\.java):(\d+): error: (.*)(?:\n.*\n\s*\^\n\s+symbol:\s+(.*))?", re.MULTILINE)
INSTALL = "install a JDK, version 11 or later (Debian and Ubuntu: apt-get install default-jdk-headless)"


def environment() -> dict[str, str]:
    """Return the environment for a JVM. Under LC_ALL=C it could not open a file whose path is not ASCII."""
    return {**{name: value for name, value in os.environ.items() if name not in OPTION_VARIABLES}, "LC_ALL": "C.UTF-8"}


@dataclass
class CompileError(Exception):
    file: str  # The name as it was given to javac.
    line: int
    message: str


class Jdk:
    """The machine's java and javac. Its methods raise CannotRun when something is missing."""

    def __init__(self) -> None:
        java, javac = shutil.which("java"), shutil.which("javac")
        if not (java and javac):
            raise CannotRun(f"it is Java, and there is no {'javac' if java else 'java'} on the PATH", INSTALL)
        self.java, self._javac = java, javac

    @cached_property
    def api(self) -> Path:
        """The folder that holds our own compiled classes, in host/ and in a folder for each API."""
        sources = {part: sorted((HERE / part).rglob("*.java")) for part in ("host", *APIS)}

        def build(folder: Path) -> None:
            for part, files in sources.items():
                self._compile([str(file.relative_to(HERE)) for file in files], HERE, [folder / "host"], folder / part)

        tools = [os.path.realpath(tool) for tool in (self.java, self._javac)]
        texts = []
        for files in sources.values():
            texts += [file.read_text(encoding="utf-8") for file in files]
        try:
            return self._cached([*tools, str(Path(tools[1]).stat().st_mtime), *texts], build)
        except CompileError as error:
            raise CannotRun(f"javac cannot compile the VRML classes: {error.message}", INSTALL) from None

    def compiled(self, sources: Mapping[str, str], api_name: str, class_path: Sequence[Path]) -> Path:
        """Compile the first of `sources`, which are texts by file name, and return its folder. Raises CompileError."""

        def build(folder: Path) -> None:
            with tempfile.TemporaryDirectory(dir=folder) as scratch:
                for name, text in sources.items():
                    Path(scratch, name).parent.mkdir(parents=True, exist_ok=True)
                    Path(scratch, name).write_text(text, encoding="utf-8", newline="")
                path = [self.api / api_name, self.api / "host", *class_path]
                self._compile([next(iter(sources))], Path(scratch), path, folder)

        return self._cached([self.api.name, api_name, *map(str, class_path), *sources, *sources.values()], build)

    def _compile(self, files: list[str], folder: Path, class_path: Sequence[Path], output: Path) -> None:
        command = [self._javac, *(f"-J{option}" for option in (*JVM_OPTIONS, "-Xmx512m"))]
        command += ["-proc:none", "-nowarn", "-Xmaxerrs", "1", "-encoding", "UTF-8", "-sourcepath", "."]
        command += ["-cp", os.pathsep.join(map(str, class_path)), "-d", str(output)]
        command += [f"{os.curdir}{os.sep}{file}" for file in files]  # No name may read as an option.
        try:
            ran = subprocess.run(
                command,
                cwd=folder,
                env=environment(),
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=COMPILE_SECONDS,
                check=False,
            )
        except subprocess.TimeoutExpired:
            raise CannotRun(f"javac took more than {COMPILE_SECONDS} seconds") from None
        if ran.returncode:
            stderr = ran.stderr.decode(errors="replace").replace("\r\n", "\n")
            if found := FIRST_ERROR.search(stderr):
                message = ": ".join(part for part in found.group(3, 4) if part)
                raise CompileError(Path(found[1]).as_posix(), int(found[2]), printable(message[:300]))
            first_line = stderr.strip().partition("\n")[0]
            raise CannotRun(f"javac failed: {printable(first_line[:300])}")

    def _cached(self, identity: Iterable[str], build: Callable[[Path], None]) -> Path:
        """Return the cache's folder for `identity`, built if need be.

        The folder appears atomically, so processes can share it.
        """
        cache = platformdirs.user_cache_path("vrmltool").absolute() / "java"
        entry = cache / hashlib.sha256("\0".join(identity).encode(errors="replace")).hexdigest()[:32]
        hint = "XDG_CACHE_HOME names another place for it"
        try:
            cache.mkdir(mode=0o700, parents=True, exist_ok=True)
            # What is in the cache gets run, so nobody else may be able to put anything there.
            if os.name == "posix" and (cache.stat().st_uid != os.geteuid() or cache.stat().st_mode & 0o077):
                raise CannotRun(f"the cache {printable(str(cache))} is not private to this user", f"remove it; {hint}")
            if not entry.is_dir():
                with tempfile.TemporaryDirectory(dir=cache) as scratch:
                    built = Path(scratch, "classes")
                    built.mkdir()
                    build(built)
                    with suppress(OSError):  # Another process may have been first.
                        built.rename(entry)
                entry.stat()
        except OSError as error:
            raise CannotRun(f"Java cannot be compiled into {printable(str(cache))}: {error.strerror}", hint) from None
        return entry
