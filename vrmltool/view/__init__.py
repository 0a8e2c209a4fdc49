"""A scene as seen at one moment, with no OpenGL: the camera, a flat list of draws and lights, bounds, picking."""

from vrmltool.view.camera import Camera, CameraRequest, Ray
from vrmltool.view.collision import touched
from vrmltool.view.draws import Draw, Draws, Light, Surface
from vrmltool.view.picking import Hit, pick
from vrmltool.view.placement import Placement
from vrmltool.view.stage import Bound, Stage, View

__all__ = [
    "Bound",
    "Camera",
    "CameraRequest",
    "Draw",
    "Draws",
    "Hit",
    "Light",
    "Placement",
    "Ray",
    "Stage",
    "Surface",
    "View",
    "pick",
    "touched",
]
