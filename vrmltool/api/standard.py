"""The classes of the 54 standard nodes."""

from vrmltool.api.helpers import CountingHolder, ShapeHelpers, TransformHelpers
from vrmltool.scene.classes import class_of
from vrmltool.schema import VRML97

HELPERS = {"Shape": ShapeHelpers, "Transform": TransformHelpers}

for name, helpers in {**HELPERS, "Appearance": CountingHolder}.items():
    VRML97[name].node_class = type(name, (helpers, class_of(VRML97[name])), {"__slots__": ()})

CLASSES = {name: class_of(kind) for name, kind in VRML97.items()}
