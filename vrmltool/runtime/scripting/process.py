"""A child process that runs Scripts, and the lines that pass to and from it.

The two sides take turns, one line each:

    to the child     SECONDS SCRIPT JSON    the time left for this call, the Script's number, and the message
    from the child   @SECONDS JSON          the time used in this call so far; any other line is passed over

A call is `[command, timestamp, ...]`. The child answers `["ask", service, ...]`, which gets `[failure, answer]`,
any number of times, and ends with `["done", changes, printed, error]`. Several events that are
delivered in one call can give several errors.
ECMAScript also takes two commands for the Script number 0, about the nodes that all Scripts hold (js/script.js).
The child keeps its own watch on time and memory, and its exit status says which ran out.
The child also exits when its input closes.
"""

import json
import subprocess
import tempfile
import weakref
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import IO, Any

from vrmltool.common.diagnostics import printable

LIMIT_BY_STATUS = {124: "script_milliseconds", 125: "script_bytes"}
PIPE_BYTES = 1 << 16  # One read takes in all that a pipe holds.
STDERR_EXCERPT = 300  # A message quotes this many bytes of what a process wrote before it died.


class LimitExceeded(Exception):
    """A Script went past the limit with this name in `Limits`."""

    def __init__(self, limit: str) -> None:
        self.limit = limit


class ProcessDied(Exception):
    """The process ended for another reason."""


class ScriptProcess:
    def __init__(
        self, command: Sequence[str], longest_line: int, environment: Mapping[str, str], greeting: bytes = b""
    ) -> None:
        """Start the process and wait for its first line. Raises ProcessDied."""
        self.seconds_used = 0.0  # The time that the latest call has used.
        self._longest_line = longest_line
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115 - closed with the process
        try:
            self._process = subprocess.Popen(
                command, PIPE_BYTES, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self._errors, env=environment
            )
        except OSError as error:
            self._errors.close()
            raise ProcessDied(str(error)) from None
        self.close = weakref.finalize(self, _end, self._process, self._errors)
        self._write(greeting)
        self.receive()

    def request(self, seconds: float, script: int, message: bytes) -> Any:
        """Send one line and return the answer. After LimitExceeded or ProcessDied, the process is gone."""
        self.send(seconds, script, message)
        return self.receive()

    def send(self, seconds: float, script: int, message: bytes) -> None:
        """Do the first half of `request`, so that the caller can work until it calls `receive`."""
        self._write(b"%.3f %d %b\n" % (seconds, script, message))

    def _write(self, message_line: bytes) -> None:
        assert self._process.stdin
        with suppress(OSError):  # If the process has died, reading will say how.
            self._process.stdin.write(message_line)
            self._process.stdin.flush()

    def receive(self) -> Any:
        assert self._process.stdout
        while line := self._process.stdout.readline(self._longest_line):
            if not line.startswith(b"@"):
                continue
            if len(line) == self._longest_line:
                self.close()
                raise LimitExceeded("script_bytes")
            with suppress(ValueError, RecursionError):
                seconds, _, message = line.partition(b" ")
                self.seconds_used = float(seconds[1:])
                return json.loads(message.decode(errors="surrogatepass"))
            self._process.kill()
        status = self._process.wait()
        self._errors.seek(0)
        excerpt = printable(" ".join(self._errors.read(STDERR_EXCERPT).decode(errors="replace").split()))
        self.close()
        if status in LIMIT_BY_STATUS:
            raise LimitExceeded(LIMIT_BY_STATUS[status])
        raise ProcessDied(f"exit status {status}" + (f": {excerpt}" if excerpt else ""))


def _end(process: "subprocess.Popen[bytes]", errors: IO[bytes]) -> None:
    process.kill()
    with suppress(OSError), errors, process:  # Leaving the block closes the pipes and waits.
        pass
