"""Finds the creases and outlines that `--edges` draws, and adds them to a view as lines.

They are then drawn like any other line, so faces hide them, glass tints them, and they are antialiased.
"""

from vrmltool.tools.render.edges.lines import EdgeLines

__all__ = ["EdgeLines"]
