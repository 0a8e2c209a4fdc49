"""The process in which a world's ECMAScript runs, with one QuickJS context for each Script.

It is a process because QuickJS's own time limit rules out calls back into Python, and does not
interrupt built-in functions: `new Array(4e9).join()` outlasts it. This file is run by its path
and imports nothing of the package, so that it starts in milliseconds. process.py has the protocol.
"""

import _thread
import os
import sys
import time
from typing import Any

OUT_OF_TIME = 124
OUT_OF_MEMORY, NOTHING_DONE = b'["out of memory"]', b'["done",[],[],null]'
WATCH_SECONDS = 0.02
WORK_PER_WEIGHING = 20  # weighing a heap takes time, so it is done when the Script has run this much longer


class Pipe:
    """The lines from and to the simulation, and the watch on the time that they allow."""

    def __init__(self) -> None:
        self.started = self.deadline = float("inf")
        _thread.start_new_thread(self._watch, ())

    def _watch(self) -> None:
        while time.process_time() < self.deadline:
            time.sleep(WATCH_SECONDS)
        os._exit(OUT_OF_TIME)

    def receive(self) -> tuple[int, str]:
        line = sys.stdin.buffer.readline()
        if not line:
            os._exit(0)
        seconds, script, message = line.split(b" ", 2)
        self.started = min(self.started, time.process_time())
        self.deadline = self.started + float(seconds)
        return int(script), message.decode()

    def send(self, message: bytes) -> None:
        sys.stdout.buffer.write(b"@" + message + b"\n")
        sys.stdout.buffer.flush()

    def ask(self, question: str) -> str:
        self.send(question.encode())
        return self.receive()[1]

    def finish(self, message: bytes) -> None:
        self.started = self.deadline = float("inf")
        self.send(message)


class Script:
    def __init__(self, quickjs: Any, pipe: Pipe, prelude: str) -> None:
        self._context = quickjs.Context()
        self._context.add_callable("host", pipe.ask)
        self._entry = self._context.eval(prelude)
        self._unweighed = 0.0  # seconds until the next weighing
        self.size = 0

    def run(self, request: str, room: int) -> bytes:
        started = time.process_time()
        self._context.set_memory_limit(max(1, room))
        outcome: str = self._entry(request)
        ended = time.process_time()
        self._unweighed -= ended - started
        if self._unweighed <= 0:
            self.size = self._context.memory()["malloc_size"]
            self._unweighed = (time.process_time() - ended) * WORK_PER_WEIGHING
        return outcome.encode()


def serve(library_folder: str, memory: int) -> None:
    sys.path.append(library_folder)
    import _quickjs

    pipe = Pipe()
    prelude = sys.stdin.buffer.read(int(sys.stdin.buffer.readline())).decode()
    pipe.send(b"[]")
    scripts: dict[int, Script] = {}
    while True:
        number, request = pipe.receive()
        if number not in scripts:
            scripts[number] = Script(_quickjs, pipe, prelude)
        memory += scripts[number].size
        dropped = request.startswith('["drop"')
        try:
            outcome = NOTHING_DONE if dropped else scripts[number].run(request, memory)
        except (_quickjs.JSException, MemoryError):
            outcome = OUT_OF_MEMORY
        if dropped or outcome == OUT_OF_MEMORY:
            del scripts[number]
        else:
            memory -= scripts[number].size
        pipe.finish(outcome)


if __name__ == "__main__":
    serve(sys.argv[1], int(sys.argv[2]))
