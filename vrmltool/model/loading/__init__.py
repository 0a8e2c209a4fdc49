"""Loads files as a world.

`load_world` takes a path or a text in any dialect, and gives a World of VRML97 nodes with its PROTOs expanded and its
Inlines and EXTERNPROTOs followed. Every file comes through the world's `Files`, so none outside its root is read, and
all of them count against one budget. Faults go to the sink; only a world that cannot be used at all raises WorldError.
"""

from vrmltool.files.options import ReadOptions
from vrmltool.model.loading.world import World, load_world

__all__ = ["ReadOptions", "World", "load_world"]
