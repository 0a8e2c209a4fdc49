"""PyOpenGL's raw functions and constants, and OpenGL objects that are deleted with their Python owner.

The wrappers in OpenGL.GL take six times as long to import, and in the version that pyrender pins some fail under Python
3.13. The raw functions take numpy arrays for pointers.
"""

import ctypes
import importlib
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np

_VERSIONS = ("1_0", "1_1", "1_3", "1_4", "1_5", "2_0", "3_0", "3_1", "3_2", "3_3", "1_2")
_MODULES = [importlib.import_module(f"OpenGL.raw.GL.VERSION.GL_{version}") for version in _VERSIONS]

GL_ZERO_TO_ONE = 0x935F  # The pinned PyOpenGL predates ARB_clip_control.

_dropped: list[tuple[str, int]] = []


def __getattr__(name: str) -> Any:
    for module in _MODULES:
        if name.lower().startswith("gl") and hasattr(module, name):
            globals()[name] = getattr(module, name)
            return globals()[name]
    raise AttributeError(name)


def integer(name: int) -> int:
    value = np.zeros(1, np.int32)
    __getattr__("glGetIntegerv")(name, value)
    return int(value[0])


def string(name: int, *index: int) -> str:
    found = __getattr__("glGetStringi" if index else "glGetString")(name, *index)
    return (ctypes.cast(found, ctypes.c_char_p).value or b"").decode(errors="replace")


@cache
def _extensions() -> set[str]:
    count = integer(__getattr__("GL_NUM_EXTENSIONS"))
    return {string(__getattr__("GL_EXTENSIONS"), index) for index in range(count)}


def has_sample_mask() -> bool:
    """Whether a fragment shader can choose the samples that it covers. OpenGL 3.3 does not promise that."""
    return "GL_ARB_sample_shading" in _extensions()


@cache
def clip_control() -> Any:
    """Return the function glClipControl, or None if the driver lacks that extension, as macOS does."""
    from OpenGL.platform import PLATFORM

    if "GL_ARB_clip_control" not in _extensions():
        return None
    address = PLATFORM.getExtensionProcedure(b"glClipControl")
    return PLATFORM.DEFAULT_FUNCTION_TYPE(None, ctypes.c_uint, ctypes.c_uint)(address) if address else None


class _Address(ctypes.c_void_p):
    """A pointer as an argument. PyOpenGL would put a plain c_void_p through its slow conversion of arrays."""


@cache
def unchecked(name: str) -> Any:
    """Return a function of OpenGL for a loop over shapes. It takes addresses in place of arrays.

    PyOpenGL's check for errors costs more than such a call itself. OpenGL keeps an error until it is asked, so the next
    checked call raises it.
    """
    from OpenGL.platform import PLATFORM

    function = __getattr__(name)
    types = [_Address if kind is ctypes.c_void_p or hasattr(kind, "asArray") else kind for kind in function.argtypes]
    return PLATFORM.constructFunction(name, function.DLL, function.restype, types, extension=function.extension)


def new(kind: str, owner: object) -> int:
    """Generate an object of a kind such as "Buffers" or "Textures", which lasts as long as `owner`."""
    names = np.zeros(1, np.uint32)
    __getattr__(f"glGen{kind}")(1, names)
    weakref.finalize(owner, _dropped.append, (kind, int(names[0])))
    return int(names[0])


@contextmanager
def query(target: int, name: int) -> Iterator[None]:
    unchecked("glBeginQuery")(target, name)
    try:
        yield
    finally:
        unchecked("glEndQuery")(target)


def query_result(name: int) -> int:
    """Wait for a query's count."""
    count = ctypes.c_uint()
    unchecked("glGetQueryObjectuiv")(name, __getattr__("GL_QUERY_RESULT"), ctypes.byref(count))
    return count.value


def delete_dropped() -> None:
    """Delete the objects whose owners have gone. That can be done only while the context is current."""
    while _dropped:
        kind, name = _dropped.pop()
        __getattr__(f"glDelete{kind}")(1, np.array([name], np.uint32))


def pointer(array: np.ndarray) -> ctypes.c_void_p:
    """Return a pointer to a contiguous array, which the caller keeps alive."""
    assert array.flags.c_contiguous
    return ctypes.c_void_p(array.ctypes.data)
