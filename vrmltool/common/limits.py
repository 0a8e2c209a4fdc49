"""How much a world may ask for. budget.py counts against these, and docs/limits.md explains them."""

import gc
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields, replace

from vrmltool.common.diagnostics import CallError, Place, WorldError, quoted
from vrmltool.common.diagnostics.catalogue.reading import LIMIT
from vrmltool.common.source import Source

FRAMES_PER_LEVEL = 12  # A tree walk may use so many Python frames for one level of nesting.


@dataclass(frozen=True)
class Limits:
    """The most that a world may ask for. The command line spells each name with hyphens: `--limit file-bytes=4e9`."""

    file_bytes: int = 800_000_000  # the size of all the files of a world, unpacked
    archive_bytes: int = 8_000_000_000  # the size of a zip file or a WARC file, unpacked
    archive_entries: int = 500_000  # its files and folders, or its records
    page_bytes: int = 250_000_000  # the size of the files of a world, compressed, in a page that holds them
    depth: int = 3_000  # the depth of nodes within nodes
    file_depth: int = 64  # the depth of files within files
    copies: int = 2_000_000  # nodes in use that PROTOs, Inlines and Scripts have made
    instances: int = 5_000_000  # nodes, counting each USE
    shapes: int = 500_000  # shapes in one view, counting each USE
    triangles: int = 10_000_000  # triangles that Extrusion, Text and the like generate, or that flattening USE makes
    drawn_triangles: int = 500_000_000  # triangles in one view, counting each USE
    pixels: int = 8192 * 8192  # pixels in one texture or picture
    frames: int = 100_000  # times asked for in one run
    ticks: int = 1_000_000  # ticks simulated in one run, not counting those skipped
    events: int = 500_000  # events in one cascade
    messages: int = 1_000  # shared events that one visitor sends at one time
    script_milliseconds: int = 2_000  # the time for one call into a Script
    script_bytes: int = 256_000_000  # the memory for the Scripts of one world

    def changed(self, name: str, value: int) -> "Limits":
        known = [field.name.replace("_", "-") for field in fields(self)]
        if name not in known:
            raise CallError(f"there is no limit {quoted(name)}; the limits are {', '.join(known)}")
        return replace(self, **{name.replace("-", "_"): value})

    def refusal(self, name: str, place: Place[Source], what: str) -> WorldError:
        """The error for `what`, a phrase such as "the nesting depth", being past the limit `name`."""
        message = f"{what} is past the limit of {getattr(self, name):,}"
        return WorldError.at(LIMIT, place, message, how_to_raise(name))

    def check(self, name: str, amount: float, place: Place[Source], what: str) -> None:
        if amount > getattr(self, name):
            raise self.refusal(name, place, what)


def how_to_raise(name: str) -> str:
    return f"--limit {name.replace('_', '-')}=N raises the limit"


class _InterpreterSettings:
    """The recursion limit and the collector belong to the process, so the last thread to finish restores them."""

    lock = threading.RLock()
    users = 0
    recursion_limit = 0
    was_collecting = False


@contextmanager
def deep_recursion(limits: Limits) -> Iterator[None]:
    """Allow recursive walks as deep as the limits do, and pause the garbage collector.

    Calls between plain Python functions take no C stack, so only the interpreter's recursion limit has to rise.
    Generators and callbacks from C do take it, so a walk must not recurse through them.
    The collector would double the time of building a large tree, and find nothing.
    """
    saved = _InterpreterSettings
    with saved.lock:
        if not saved.users:
            saved.recursion_limit, saved.was_collecting = sys.getrecursionlimit(), gc.isenabled()
        saved.users += 1
        sys.setrecursionlimit(max(sys.getrecursionlimit(), min(1000 + limits.depth * FRAMES_PER_LEVEL, 2**30)))
        gc.disable()
    try:
        yield
    finally:
        with saved.lock:
            saved.users -= 1
            if not saved.users:
                sys.setrecursionlimit(saved.recursion_limit)
                if saved.was_collecting:
                    gc.enable()
