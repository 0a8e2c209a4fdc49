"""The process that parses whole files, so that the server stays responsive and stale work can be stopped."""

import asyncio
import multiprocessing
import signal
import traceback
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any, TypeVar

from vrmltool.common.diagnostics import CallError
from vrmltool.common.limits import deep_recursion
from vrmltool.lsp.buffers import Buffer
from vrmltool.lsp.workspace import Workspace
from vrmltool.tools.lint.run import validate

Result = TypeVar("Result")

# A new process takes about this long to start, so a cancelled job gets as long to finish before it is stopped.
GRACE_SECONDS = 0.5
WARM_UP = "#VRML V2.0 utf8\nShape { geometry Box { } }"


class WorkerError(Exception):
    """A job failed unexpectedly, or its process died. The next job starts afresh."""


class Worker:
    """Runs one job at a time, in the order in which they were asked for."""

    def __init__(self) -> None:
        self._turn = asyncio.Lock()
        self._thread = ThreadPoolExecutor(1)  # This thread does all the waiting on the pipe.
        self._process: BaseProcess | None = None
        self._pipe: Connection
        self._sent: dict[str, Buffer] = {}  # The texts that the process already has, by URI.
        self._is_closed = False

    def start(self) -> None:
        """Start the process ahead of the first job."""
        self._thread.submit(self._ensure_started)

    def close(self) -> None:
        self._is_closed = True
        self._kill()
        self._thread.shutdown(cancel_futures=True)
        self._kill()  # The thread may have been starting a new process.

    async def run(self, job: Callable[..., Result], workspace: Workspace, *arguments: Any) -> Result:
        """The result of `job(workspace, *arguments)`. A Buffer among the arguments has to be one of the workspace's.

        A CallError of the job is raised here, and any other failure as a WorkerError.
        """
        loop = asyncio.get_running_loop()
        async with self._turn:
            # The thread takes its tasks in order, so this also waits for a cancelled job to end.
            await loop.run_in_executor(self._thread, self._ensure_started)
            exchange = self._thread.submit(self._exchange, job, workspace, arguments)
            try:
                result: Result | Exception = await asyncio.wrap_future(exchange)
            except asyncio.CancelledError:
                loop.call_later(GRACE_SECONDS, self._kill_unless_done, exchange)
                raise
        if isinstance(result, Exception):
            raise result
        return result

    def _kill_unless_done(self, exchange: Future[Any]) -> None:
        if not exchange.done():
            self._kill()

    def _kill(self) -> None:
        if process := self._process:
            self._process = None
            process.kill()
            process.join()

    def _ensure_started(self) -> None:
        if self._is_closed or (self._process and self._process.is_alive()):
            return
        context = multiprocessing.get_context("spawn")  # Forking is not safe in a process that has threads.
        self._pipe, other_end = context.Pipe()
        process = context.Process(target=_serve, args=[other_end], daemon=True)
        process.start()
        self._process = process
        self._sent = {}
        other_end.close()
        with suppress(EOFError, OSError):  # If the process has died, the job will say so.
            self._pipe.recv()

    def _exchange(self, job: Callable[..., Any], workspace: Workspace, arguments: tuple[Any, ...]) -> Any:
        """Send a job and wait for its result. A text is sent only once, which also lets the process keep its tree."""
        texts: dict[str, Buffer | None] = {}
        for uri, buffer in workspace.buffers.items():
            is_known = self._sent.get(uri) is buffer
            # A copy lacks the buffer's cached properties, so it is smaller to send.
            texts[uri] = None if is_known else replace(buffer)
        self._sent = dict(workspace.buffers)
        # A Buffer among the arguments travels as its URI alone.
        by_uri = [Buffer(value.uri, "") if isinstance(value, Buffer) else value for value in arguments]
        try:
            self._pipe.send((job, replace(workspace, buffers={}), texts, by_uri))
            return self._pipe.recv()
        except (EOFError, OSError):
            self._kill()
            return WorkerError("the process that reads the worlds has died, perhaps for lack of memory")


def _serve(pipe: Connection) -> None:
    """Answer jobs in the worker's process, until the server's end of the pipe closes."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    validate(text=WARM_UP)  # This builds the parser's table and compiles its patterns.
    buffers: dict[str, Buffer] = {}
    with suppress(EOFError, OSError):
        pipe.send("ready")
        while True:
            job, workspace, texts, arguments = pipe.recv()
            buffers = {uri: text or buffers[uri] for uri, text in texts.items()}
            arguments = [buffers[value.uri] if isinstance(value, Buffer) else value for value in arguments]
            pipe.send(_attempt(job, replace(workspace, buffers=buffers), arguments))


def _attempt(job: Callable[..., Any], workspace: Workspace, arguments: list[Any]) -> Any:
    try:
        with deep_recursion(workspace.options.limits):
            return job(workspace, *arguments)
    except CallError as error:
        return error
    except Exception:
        return WorkerError(traceback.format_exc())
