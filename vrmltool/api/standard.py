"""The classes of the 54 standard nodes."""

from vrmltool.api.helpers import ShapeHelpers, TransformHelpers
from vrmltool.api.node import Node, class_of
from vrmltool.language.schema import VRML97

HELPERS = {"Shape": ShapeHelpers, "Transform": TransformHelpers}
CLASSES = {name: class_of(kind, HELPERS.get(name, Node)) for name, kind in VRML97.items()}
