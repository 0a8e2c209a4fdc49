"""What X3D changed in VRML97's nodes, where VRML97 can say the same in another way."""

import math

from vrmltool.language.dialects.x3d.scope import (
    Scope,
    field_of,
    read,
    remove_fields,
    write,
)
from vrmltool.language.schema import VRML97, Trait, x3d
from vrmltool.language.schema.fields import MFFloat, SFBool, SFTime, SFVec3f
from vrmltool.language.syntax import tree

PAUSE_FIELDS = ("elapsedTime", "isPaused", "pauseTime", "resumeTime")
DRAG_SENSORS = ("CylinderSensor", "PlaneSensor", "SphereSensor")


def translate_nodes(scope: Scope) -> None:
    for node in scope.nodes:
        for name, x3d_name in x3d.RENAMED.get(node.type, {}).items():
            scope.rename_field(node, x3d_name, name)
        for name, default in x3d.other_defaults(node.type, scope.file.version).items():
            if not field_of(node, name):
                write(node, name, default)
        if node.type == "TimeSensor":
            _time_sensor(scope, node)
        elif node.type == "OrthoViewpoint":
            _ortho_viewpoint(scope, node)
        elif node.type == "Script":
            _script(node)
        elif node.type in DRAG_SENSORS:
            _drag_sensor(scope, node)
        elif node.type in VRML97 and Trait.LIGHT in VRML97[node.type].traits:
            _light(scope, node)
        elif node.type in x3d.node_types() and "visible" in x3d.node_types()[node.type].fields:
            _visible(scope, node)


def _time_sensor(scope: Scope, sensor: tree.Node) -> None:
    is_paused = read(sensor, "pauseTime", SFTime, 0) > read(sensor, "resumeTime", SFTime, 0)
    if is_paused or any(scope.may_change(sensor, name) for name in PAUSE_FIELDS):
        scope.use_stand_in(sensor, "PausableTimeSensor", sensor)
        remove_fields(sensor, "description", "metadata")
    else:
        remove_fields(sensor, *PAUSE_FIELDS)


def _ortho_viewpoint(scope: Scope, viewpoint: tree.Node) -> None:
    """The Viewpoint shows as much as the OrthoViewpoint does at its centre of rotation."""
    scope.file.approximate(viewpoint, "OrthoViewpoint becomes a Viewpoint, which has perspective")
    position = read(viewpoint, "position", SFVec3f, (0, 0, 10))
    distance = math.dist(position, read(viewpoint, "centerOfRotation", SFVec3f, (0, 0, 0)))
    extents = field_of(viewpoint, "fieldOfView")
    if extents and isinstance(extents.value, tree.Numbers):  # It is an SFVec4f from version 4.1 on.
        extents.value = tree.List([extents.value])
    left, bottom, right, top = [*read(viewpoint, "fieldOfView", MFFloat, ()), -1, -1, 1, 1][:4]
    size = min(right - left, top - bottom)
    viewpoint.type = "Viewpoint"
    remove_fields(viewpoint, "fieldOfView")
    scope.rename_field(viewpoint, "fieldOfView", "extents")  # A ROUTE to it is then reported as lost.
    if size > 0 and distance > 0:
        write(viewpoint, "fieldOfView", round(2 * math.atan(size / 2 / distance), 6))


def _script(script: tree.Node) -> None:
    url = field_of(script, "url")
    for entry in tree.entries(url.value) if url else ():
        if isinstance(entry, tree.String) and entry.spelling[1:].lstrip().startswith("ecmascript:"):
            entry.spelling = entry.spelling.replace("ecmascript:", "javascript:", 1)


def _drag_sensor(scope: Scope, sensor: tree.Node) -> None:
    """A TouchSensor beside the sensor sends its `isOver`."""
    parent = scope.parents[sensor]
    children = field_of(parent, "children") if parent else None
    if not (scope.may_change(sensor, "isOver") and children and children.value):
        return
    touch = tree.Node("TouchSensor", None, [])
    scope.move_field(sensor, "isOver", touch)
    enabled = field_of(sensor, "enabled")
    if enabled:
        touch.items.append(tree.copied(enabled, {}))
    if not isinstance(children.value, tree.List):
        children.value = tree.List([children.value])
    children.value.items.append(touch)
    if scope.route_ends(sensor, "enabled"):
        route = tree.Route(*map(tree.Word, ("", "enabled_changed", "", "set_enabled")))
        scope.ends |= {route.from_node: sensor, route.to_node: touch}
        sensor.items.append(route)


def _light(scope: Scope, light: tree.Node) -> None:
    """In VRML97 a DirectionalLight lights its own group, and the other lights are global (4.6.6)."""
    is_global = Trait.GLOBAL_LIGHT in VRML97[light.type].traits
    is_at_top = scope.parents[light] is None and scope.proto is None
    if read(light, "global", SFBool, is_global) != is_global and not is_at_top:
        reach = "whatever is within its radius" if is_global else "only its own group"
        scope.file.approximate(light, f"in VRML97 this {light.type} lights {reach}")
    if not scope.may_change(light, "global"):
        remove_fields(light, "global")


def _visible(scope: Scope, node: tree.Node) -> None:
    """A node that is hidden, or that may become so, goes into a Switch."""
    if scope.may_change(node, "visible"):
        wrapper = tree.Node("", None, [tree.Field("children", tree.List([node]))])
        scope.use_stand_in(wrapper, "Visibility", node)
        scope.move_field(node, "visible", wrapper)
        scope.wrappers[node] = wrapper
    elif not read(node, "visible", SFBool, True):
        scope.wrappers[node] = tree.Node("Switch", None, [tree.Field("choice", tree.List([node]))])
    remove_fields(node, "visible")
