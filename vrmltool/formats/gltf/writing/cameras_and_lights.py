"""Converts Viewpoints to glTF cameras, and lights to those of KHR_lights_punctual."""

import math

import numpy as np

from vrmltool.common.maths import Floats, clamp, transform_points
from vrmltool.formats.gltf.writing.document import Json
from vrmltool.formats.gltf.writing.materials import linear
from vrmltool.formats.writing.job import ExportJob
from vrmltool.model.snapshot.camera import Viewpoint
from vrmltool.model.snapshot.lights import Light, LightKind

NEAR = 1e-3  # The near plane, as a fraction of the distance to the far side of the scene.
FAR = 10  # The far plane, as a multiple of that distance. Some readers refuse a camera without one.
AVATAR_NEAR_PLANE = 0.125  # Half the default avatar's radius, which 6.29 recommends as the near plane.
FULL_LUX = math.pi  # At this many lux a matt surface shows its own colour, as under a VRML intensity of 1.


def camera_entry(viewpoint: Viewpoint, bounds: Floats, job: ExportJob) -> Json:
    """Return a glTF camera that sees as much from top to bottom as the run's pictures, clipped to fit `bounds`."""
    seen, metres = viewpoint.camera(job.simulation.options.size), job.parts.metres
    across, up = seen.half_sizes.tolist()
    furthest = float(np.linalg.norm(np.abs(bounds - seen.position).max(axis=0))) or 1.0
    entry = {"name": viewpoint.description} if viewpoint.description else {}
    if seen.orthographic:
        lens = {"xmag": across * metres, "ymag": up * metres, "znear": 0, "zfar": FAR * furthest * metres}
        return entry | {"type": "orthographic", "orthographic": lens}
    near = max(min(NEAR * furthest, AVATAR_NEAR_PLANE), NEAR**2 * furthest)
    lens = {"yfov": 2 * math.atan(up), "znear": near * metres, "zfar": FAR * furthest * metres}
    return entry | {"type": "perspective", "perspective": lens}


def light_entry(light: Light, bounds: Floats, job: ExportJob) -> Json:
    """Return a glTF light that is as bright as the VRML one at a typical distance within the scene's `bounds`."""
    intensity = FULL_LUX * float(linear(light.intensity))
    entry: Json = {"type": light.kind.name.lower(), "color": linear(light.colour).tolist(), "intensity": intensity}
    if light.ambient_intensity > 0:
        job.omit(light.node, "glTF has no ambient light", "ambientIntensity")
    if light.kind is not LightKind.DIRECTIONAL:
        scale = float(np.linalg.norm(light.matrix[:3, :3], axis=0).mean()) or 1.0
        place = transform_points(light.matrix, light.location)
        reach = max(light.radius * scale, 1e-9)
        typical = min(max(math.dist(place, bounds.mean(axis=0)), math.dist(*bounds) / 4), reach / 2)
        fading = max(float(np.polyval(light.attenuation[::-1], typical / scale)), 1.0)
        metres = job.parts.metres  # The scale of a glTF node changes neither the range of its light nor its intensity.
        entry |= {"intensity": intensity * (typical * metres) ** 2 / fading, "range": reach * metres}
        if any(light.attenuation[:2]) or not light.attenuation[2]:
            message = "glTF lights fade with the square of the distance: brightness is matched at the scene's middle"
            job.omit(light.node, message, "attenuation")
    if light.kind is LightKind.SPOT:
        outer = clamp(light.cut_off_angle, 1e-4, math.pi / 2)
        entry["spot"] = {"innerConeAngle": clamp(light.beam_width, 0, 0.999 * outer), "outerConeAngle": outer}
    return entry
