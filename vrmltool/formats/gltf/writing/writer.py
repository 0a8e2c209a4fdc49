"""Records a simulation and writes it as one .glb."""

import math
from importlib.metadata import version

import numpy as np

from vrmltool.common.limits import deep_recursion
from vrmltool.common.maths import quaternion_of
from vrmltool.common.part_options import PartOptions
from vrmltool.formats.gltf.writing.document import GltfDocument, Json
from vrmltool.formats.gltf.writing.nodes import NodeWriter
from vrmltool.formats.writing.job import ExportJob
from vrmltool.formats.writing.recording import Recording
from vrmltool.language.schema import Trait, types_with
from vrmltool.model.snapshot.environment import credits_of

INTERACTIVE = (Trait.POINTING_SENSOR, Trait.REGION_SENSOR, Trait.SCRIPT)
INTERACTION = ("glTF has no sensors or Scripts", "--click or --input, with --time START:STOP, bakes what they do")
# The message and the hint for each type of node that glTF cannot hold.
LEFT_OUT = {
    "Anchor": ("glTF has no links: an Anchor becomes a plain group", None),
    "Background": ("glTF has no Background", None),
    "Billboard": ("a Billboard does not turn to the viewer in glTF: it faces the camera of this run", None),
    "Fog": ("glTF has no Fog", None),
    "LOD": ("glTF has no LOD, so one level at a time stands for it", None),
    "MovieTexture": ("glTF has no movies: the frame at the first time stands for it", None),
    "Sound": ("glTF has no Sound", None),
    **dict.fromkeys([name for trait in INTERACTIVE for name in types_with(trait)], INTERACTION),
}
STILL = {"TimeSensor": ("only one moment is exported", "--time START:STOP bakes the motion")}


def encode(job: ExportJob) -> bytes:
    """Run the simulation through the job's times, and return what it showed as one .glb file."""
    recording, document = Recording(job), GltfDocument()
    for time in job.progress(job.times, len(job.times), "Baking"):
        job.simulation.advance(time)
        recording.capture()
    nodes = NodeWriter(document, recording, job)
    with deep_recursion(job.simulation.world.limits), np.errstate(all="ignore"):
        roots = nodes.roots()
    conversion = _to_gltf_coordinates(job.parts)
    if roots and conversion:
        roots = [document.add("nodes", {**conversion, "children": roots})]
    nodes.animation.finish()
    left_out = LEFT_OUT | STILL if len(job.times) == 1 else LEFT_OUT
    for kind, (message, hint) in left_out.items():
        if node := recording.first_of_type.get(kind):
            job.omit(node, message, hint=hint)
    title, info = credits_of(recording.first_of_type.get("WorldInfo"))
    scene = {"nodes": roots, "name": title, "extras": info and {"info": list(info)}}
    document.add("scenes", {key: value for key, value in scene.items() if value})
    top: Json = {"asset": {"version": "2.0", "generator": f"vrmltool {version('vrmltool')}"}, "scene": 0}
    if nodes.lights:
        document.extend(top, "KHR_lights_punctual", {"lights": nodes.lights})
    return document.glb(top)


def _to_gltf_coordinates(parts: PartOptions) -> Json:
    """Return the transform of a root node that takes the file's unit and axes to glTF's: metres, with Y up."""
    transform: Json = {}
    if parts.metres != 1:
        transform["scale"] = [parts.metres] * 3
    if parts.is_z_up:
        transform["rotation"] = list(quaternion_of((1, 0, 0, -math.pi / 2)))
    return transform
