"""A class for each VRML97 node, made from the schema. nodes.pyi, generated from the same, serves editors."""

from vrmltool.api.standard import CLASSES

globals().update(CLASSES)
__all__ = list(CLASSES)
