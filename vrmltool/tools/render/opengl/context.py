"""Keeps the one OpenGL context of this process, which is the first that one of the platforms can give."""

import ctypes
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import NamedTuple

from vrmltool.common.diagnostics import SetupError, printable
from vrmltool.tools.render.opengl import platforms

ADVICE = {
    "win32": """Install the driver from the maker of the graphics card. On a machine without one, such as a CI runner,
put opengl32.dll and its companions from Mesa's build for Windows beside python.exe.""",
    "darwin": "macOS has OpenGL built in, but gives it only to a user who is logged in to the desktop.",
}
ADVICE_FOR_LINUX = """Debian and Ubuntu: apt-get install libegl1 libgl1 libgl1-mesa-dri
Fedora: dnf install mesa-libEGL mesa-libGL mesa-dri-drivers
With those, no display and no graphics card are needed."""
FORKED = """this process was forked from one that had rendered, and OpenGL does not survive a fork
Start workers with multiprocessing.get_context("spawn"), or fork them before the first picture."""

M_ARENA_MAX = -8  # The number of that setting in glibc's malloc.h.

_lock = threading.Lock()
_owner: int | None = None  # The process in which the driver was loaded.


class Driver(NamedTuple):
    context: platforms.Context
    description: str


@contextmanager
def current() -> Iterator[None]:
    """Hold the context, on whichever thread this is. Raises SetupError if there can be none."""
    if _owner not in (None, os.getpid()):  # This comes before the lock, which a fork may have copied while it was held.
        raise SetupError(FORKED)
    with _lock:
        context = _driver().context
        from OpenGL.error import GLError

        from vrmltool.tools.render.opengl import gl

        context.make_current()
        try:
            yield
        except GLError as error:
            if error.err == gl.GL_OUT_OF_MEMORY:
                raise MemoryError from None
            raise
        finally:
            context.release()


@contextmanager
def starting() -> Iterator[None]:
    """Load an EGL driver on another thread, while a world is read. A failure is reported later, by `current`."""
    if is_started() or platforms.platforms()[0] != platforms.EGL:  # Only the main thread may open a window on macOS.
        yield
        return
    _spare_address_space()
    with suppress(Exception):
        platforms.pyrender_platform("egl")  # On the other thread, this import would wait for ours at each file.

    def start() -> None:
        with suppress(SetupError), current():
            pass

    thread = threading.Thread(target=start)
    thread.start()
    try:
        yield
    finally:
        thread.join()


def is_started() -> bool:
    """Whether the driver is loaded. A child that is forked afterwards cannot draw, as it lacks the driver's threads."""
    return _owner is not None


def description() -> str:
    """Return the version of OpenGL, the renderer and the platform. Raises SetupError."""
    with current():
        return _driver().description


@cache
def _driver() -> Driver:
    global _owner
    _owner = os.getpid()
    failures = []
    _spare_address_space()
    # Each missing library or driver raises another kind of error.
    for platform in platforms.platforms():
        try:
            for name, opener in platforms.openers(platform):
                try:
                    return _tested(opener(), name)
                except Exception as error:
                    failures.append(f"  {name}: {_cause(error)}")
        except Exception as error:
            failures.append(f"  {platform}: {_cause(error)}")
    _owner = None
    if chosen := os.environ.get("PYOPENGL_PLATFORM"):
        failures.append(f"PYOPENGL_PLATFORM={printable(chosen)} rules out the other ways.")
    heading = "rendering needs OpenGL {}.{}, which did not start. This was tried:".format(*platforms.VERSION)
    advice = ADVICE.get(sys.platform, ADVICE_FOR_LINUX)
    raise SetupError("\n".join((heading, *failures, advice, "The other commands work without OpenGL.")))


def _tested(context: platforms.Context, name: str) -> Driver:
    """Describe a new context. Raises RuntimeError if its OpenGL is too old."""
    from vrmltool.tools.render.opengl import gl

    context.make_current()
    try:
        version, renderer = gl.string(gl.GL_VERSION), gl.string(gl.GL_RENDERER)
    finally:
        context.release()
    version_number = version.split()[0]  # The driver's own name and version may follow it.
    if tuple(map(int, version_number.split(".")[:2])) < platforms.VERSION:
        raise RuntimeError(f"{renderer} has only OpenGL {version}")
    return Driver(context, f"{version} on {renderer}, through {name}")


def _cause(error: Exception) -> str:
    """Return one line about a failure. PyOpenGL's errors spell out the whole call, and pyrender's hide the first."""
    if isinstance(error, UnboundLocalError):
        return "the driver has no suitable configuration"
    if operation := getattr(error, "baseOperation", None):
        return f"{operation.__name__} failed with error {int(getattr(error, 'err', 0)):#x}"
    message = str(error.args[0]) if error.args else ""
    one_line = " ".join(message.split())
    return printable(one_line[:200]) or type(error).__name__


def _spare_address_space() -> None:
    """Stop glibc from reserving 64 MB for each of the driver's threads, which `ulimit -v` may not allow."""
    with suppress(ImportError, AttributeError):  # Not every system has these.
        import resource

        if resource.getrlimit(resource.RLIMIT_AS)[0] != resource.RLIM_INFINITY:
            ctypes.CDLL(None).mallopt(M_ARENA_MAX, 1)
