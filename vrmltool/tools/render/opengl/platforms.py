"""The ways to get an OpenGL 3.3 core context: pyrender's three platforms, in the order in which to try them."""

import ctypes
import importlib
import importlib.util
import os
import sys
import threading
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

VERSION = (3, 3)
EGL, WINDOW, OSMESA = "EGL", "a hidden window", "OSMesa"
HAS_X11 = sys.platform not in ("win32", "darwin")
# These are from osmesa.h, as the PyOpenGL that pyrender pins lacks them.
OSMESA_PROFILE, OSMESA_CORE_PROFILE, OSMESA_MAJOR_VERSION, OSMESA_MINOR_VERSION = 0x33, 0x34, 0x36, 0x37


class Context(NamedTuple):
    """One thread at a time may hold the context, between `make_current` and `release`."""

    make_current: Callable[[], object]
    release: Callable[[], object]


Opener = Callable[[], Context]  # An opener that fails raises the library's or the driver's own exception.


def platforms() -> list[str]:
    """Return the platforms to try. PYOPENGL_PLATFORM chooses one, as it does for pyrender."""
    if chosen := os.environ.get("PYOPENGL_PLATFORM"):
        return [{"egl": EGL, "osmesa": OSMESA}.get(chosen, WINDOW)]
    return [EGL, WINDOW] if HAS_X11 else [WINDOW]


def openers(platform: str) -> Iterator[tuple[str, Opener]]:
    """Yield each context that a platform may give, with a name for it. Raises if its library is missing."""
    if platform != EGL:
        yield platform, _open_osmesa if platform == OSMESA else _open_window
        return
    egl = pyrender_platform("egl")
    devices = egl.query_devices() if egl._eglQueryDevicesEXT else []
    for number, device in enumerate(devices):
        if os.environ.get("EGL_DEVICE_ID", str(number)) == str(number):
            yield f"EGL device {number}", partial(_open_egl, device)
    yield "EGL's default display", partial(_open_egl, egl.EGLDevice())


def _open_egl(device: Any) -> Context:
    """Open one of pyrender's EGL devices.

    pyrender's `init_context` insists on OpenGL 4.1, and does its work in `assert` statements, which `python -O` drops.
    """
    egl = pyrender_platform("egl").egl
    display = device.get_display()
    config = (egl.EGLConfig * 1)()
    count = egl.EGLint()
    wanted = _attributes(egl.EGL_SURFACE_TYPE, egl.EGL_PBUFFER_BIT, egl.EGL_RENDERABLE_TYPE, egl.EGL_OPENGL_BIT)
    version = _attributes(egl.EGL_CONTEXT_MAJOR_VERSION, VERSION[0], egl.EGL_CONTEXT_MINOR_VERSION, VERSION[1])
    egl.eglInitialize(display, None, None)
    if not (egl.eglChooseConfig(display, wanted, config, 1, count) and count.value):
        raise RuntimeError("it has no configuration for desktop OpenGL")
    egl.eglBindAPI(egl.EGL_OPENGL_API)
    context = egl.eglCreateContext(display, config[0], egl.EGL_NO_CONTEXT, version)  # The core profile is the default.

    def switch_to(wanted: Any) -> None:
        egl.eglBindAPI(egl.EGL_OPENGL_API)  # Each thread has its own choice.
        egl.eglMakeCurrent(display, egl.EGL_NO_SURFACE, egl.EGL_NO_SURFACE, wanted)

    return Context(partial(switch_to, context), partial(switch_to, egl.EGL_NO_CONTEXT))


def _attributes(*numbers: int, end: int = 0x3038) -> Any:
    """Return a list of attributes as a C array. The default for `end` is EGL_NONE."""
    return (ctypes.c_int * (len(numbers) + 1))(*numbers, end)


def _open_window() -> Context:
    """Open pyrender's hidden pyglet window, which lasts as long as the process."""
    if not HAS_X11 and threading.current_thread() is not threading.main_thread():
        raise RuntimeError("on this system, the first picture has to be drawn on the main thread")
    if HAS_X11 and not os.environ.get("DISPLAY"):
        raise RuntimeError("there is no display")
    module: Any = pyrender_platform("pyglet_platform")
    module.TARGET_OPEN_GL_MAJOR, module.TARGET_OPEN_GL_MINOR = VERSION
    platform = module.PygletPlatform(1, 1)
    platform.init_context()

    def release() -> None:
        platform.make_uncurrent()  # This call has an effect only under X11.
        if sys.platform == "win32":
            gl = importlib.import_module("pyglet.gl")
            importlib.import_module("pyglet.gl.wgl").wglMakeCurrent(None, None)
            gl.current_context = None  # Otherwise pyglet would not make it current again.

    return Context(platform.make_current, release)


def _open_osmesa() -> Context:
    """Open Mesa's off-screen renderer. pyrender's own class needs a later PyOpenGL than the one that it pins."""
    from OpenGL.platform import PLATFORM

    from vrmltool.tools.render.opengl import gl

    library = PLATFORM.OSMesa
    pixel = ctypes.create_string_buffer(4)
    version = OSMESA_MAJOR_VERSION, VERSION[0], OSMESA_MINOR_VERSION, VERSION[1]
    library.OSMesaCreateContextAttribs.restype = ctypes.c_void_p
    context = library.OSMesaCreateContextAttribs(
        _attributes(OSMESA_PROFILE, OSMESA_CORE_PROFILE, *version, end=0), None
    )
    if not context:
        raise RuntimeError("it gave no context")
    return Context(
        partial(library.OSMesaMakeCurrent, ctypes.c_void_p(context), pixel, int(gl.GL_UNSIGNED_BYTE), 1, 1),
        partial(library.OSMesaMakeCurrent, None, None, 0, 0, 0),
    )


@cache
def pyrender_platform(name: str) -> ModuleType:
    """Import a module of pyrender.platforms under another name, because pyrender's own __init__ takes 0.7 s."""
    pyrender = importlib.util.find_spec("pyrender")
    assert pyrender and pyrender.origin
    folder = Path(pyrender.origin).parent
    package = _module_at("pyrender_platforms", folder / "platforms" / "__init__.py")
    sys.modules.setdefault(package.__name__, package)
    # The pyglet platform imports the constants by their full name, which would run that __init__.
    constants = _module_at("pyrender.constants", folder / "constants.py")
    is_ours = sys.modules.setdefault(constants.__name__, constants) is constants
    try:
        return importlib.import_module(f"{package.__name__}.{name}")
    finally:
        if is_ours:
            del sys.modules[constants.__name__]


def _module_at(name: str, path: Path) -> ModuleType:
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec and spec.loader
    module = importlib.util.module_from_spec(spec)
    if not spec.submodule_search_locations:  # A package is needed only as the place of its modules.
        spec.loader.exec_module(module)
    return module
