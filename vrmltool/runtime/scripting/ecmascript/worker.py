"""The process in which a world's ECMAScript runs.

It is a process because QuickJS's own time limit rules out calls back into Python, and does not
interrupt built-in functions: `new Array(4e9).join()` outlasts it. This file is run by its path
and imports nothing of the package, so that it starts in milliseconds. process.py has the protocol.
"""

import _thread
import os
import sys
import time

OUT_OF_TIME, OUT_OF_MEMORY = 124, 125
WATCH_SECONDS = 0.02


class Pipe:
    """Exchanges lines with the simulation, and ends the process when a call runs out of time."""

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

    def send(self, message: str) -> None:
        sys.stdout.buffer.write(f"@{max(0, time.process_time() - self.started):.6f} {message}\n".encode())
        sys.stdout.buffer.flush()

    def ask(self, question: str) -> str:
        self.send(question)
        return self.receive()[1]

    def finish(self, message: str) -> None:
        self.deadline = float("inf")
        self.send(message)
        self.started = self.deadline


def serve(library_folder: str, memory: int) -> None:
    sys.path.append(library_folder)
    import _quickjs

    pipe = Pipe()
    context = _quickjs.Context()
    context.add_callable("host", pipe.ask)
    context.add_callable("collect", context.gc)
    entry = context.eval(sys.stdin.buffer.read(int(sys.stdin.buffer.readline())).decode())
    context.set_memory_limit(max(1, memory))
    pipe.finish("[]")
    while True:
        try:
            pipe.finish(entry(*pipe.receive()))
        except _quickjs.JSException as error:  # Unless memory ran out, a script has broken what the prelude needs.
            if not str(error).startswith(("null", "InternalError")):
                sys.exit(str(error).partition("\n")[0])
            os._exit(OUT_OF_MEMORY)


if __name__ == "__main__":
    serve(sys.argv[1], int(sys.argv[2]))
