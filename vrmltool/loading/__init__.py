"""Files to a world: reading, upgrading in memory, and following Inline and EXTERNPROTO."""

from vrmltool.loading.loader import Loader, World
from vrmltool.source.options import ReadOptions

__all__ = ["Loader", "ReadOptions", "World"]
