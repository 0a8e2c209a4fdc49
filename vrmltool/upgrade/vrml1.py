from vrmltool.diagnostics import Sink
from vrmltool.scene import Scene
from vrmltool.source.limits import Limits


def translate(scene: Scene, sink: Sink, limits: Limits) -> Scene:
    return Scene(document=scene.document)
