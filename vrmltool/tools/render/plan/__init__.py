"""Turns a view into the arrays that the shaders take, and the order in which to draw. There is no OpenGL here."""

from vrmltool.tools.render.plan.plan import Plan

__all__ = ["Plan"]
