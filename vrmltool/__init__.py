"""A VRML toolchain: validate, print, upgrade, simulate, render and export. docs/python.md is the guide."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from vrmltool import nodes as nodes
    from vrmltool.api import *  # noqa: F403
else:

    def __getattr__(name):
        # On use, because the command line imports this package too and must start quickly.
        if name == "nodes":
            return importlib.import_module("vrmltool.nodes")
        if name == "__all__" or not name.startswith("_"):
            api = importlib.import_module("vrmltool.api")
            if name == "__all__" or name in api.__all__:
                return getattr(api, name)
        raise AttributeError(f"module 'vrmltool' has no attribute {name!r}")

    def __dir__():
        return [*__getattr__("__all__"), "nodes"]
