"""What X3D changed in VRML97's nodes, where VRML97 can say the same in another way."""

import math

from vrmltool.language.dialects.x3d.scope import Scope, field_of, read, remove_fields, write
from vrmltool.language.dialects.x3d.scripts import properties_used_by_scripts, translate_script
from vrmltool.language.schema import x3d
from vrmltool.language.schema.fields import X3D_TYPES, MFFloat, SFBool, SFTime, SFVec3f
from vrmltool.language.syntax import tree

PAUSE_FIELDS = ("elapsedTime", "isPaused", "pauseTime", "resumeTime")
DRAG_SENSORS = ("CylinderSensor", "PlaneSensor", "SphereSensor")


def translate_nodes(scope: Scope) -> None:
    scripted = properties_used_by_scripts(scope)
    _drop_level_routes(scope)
    for node in scope.nodes:
        for name, x3d_name in x3d.RENAMED.get(node.type, {}).items():
            scope.rename_field(node, x3d_name, name)
        for name, default in x3d.other_defaults(node.type, scope.file.version).items():
            if not field_of(node, name):
                write(node, name, default)
        if node.type == "TimeSensor":
            _time_sensor(scope, node, scripted[node])
        elif node.type == "OrthoViewpoint":
            _ortho_viewpoint(scope, node)
        elif node.type == "ScreenFontStyle":
            scope.file.approximate(node, "ScreenFontStyle becomes a FontStyle, whose size is not in pixels")
            node.type = "FontStyle"
            remove_fields(node, "pointSize")
        elif node.type == "Script":
            translate_script(scope, node)
        elif node.type in DRAG_SENSORS:
            _drag_sensor(scope, node)
        elif node.type == "CADLayer" and scope.file.version < (4, 0):
            _visible_children(scope, node)
        elif node.type in x3d.node_types() and "visible" in x3d.node_types()[node.type].fields:
            _visible(scope, node)
            if "visible" in scripted[node] and scope.file.is_plain_vrml97:
                scope.file.approximate(node, f"in VRML97 a Script cannot use this {node.type}'s 'visible'", lost=True)


def _drop_level_routes(scope: Scope) -> None:
    """In X3D an LOD's `level_changed` sends the number of the level, but in VRML97 it would send the children."""
    for route in scope.routes:
        sender = scope.ends.get(route.from_node)
        is_lod = sender is not None and sender.type == "LOD" and sender not in scope.instances
        if is_lod and route.from_event.text == "level_changed":
            scope.removed.add(route)
            message = "in VRML97 an LOD does not tell which level it shows, so this ROUTE is left out"
            scope.file.approximate(route, message, lost=True)


def _time_sensor(scope: Scope, sensor: tree.Node, scripted: set[str]) -> None:
    is_paused = read(sensor, "pauseTime", SFTime, 0) > read(sensor, "resumeTime", SFTime, 0)
    if is_paused or any(name in scripted or scope.may_change(sensor, name) for name in PAUSE_FIELDS):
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


def _drag_sensor(scope: Scope, sensor: tree.Node) -> None:
    """A TouchSensor beside the sensor sends its `isOver`."""
    if not scope.may_change(sensor, "isOver"):
        return
    touch = tree.Node("TouchSensor", None, [])
    scope.move_field(sensor, "isOver", touch)
    scope.siblings[sensor] = touch
    if enabled := field_of(sensor, "enabled"):
        touch.items.append(tree.copied(enabled, {}))
    if scope.route_ends(sensor, "enabled"):
        route = tree.Route(tree.Word(""), tree.Word("enabled_changed"), tree.Word(""), tree.Word("set_enabled"))
        scope.ends |= {route.from_node: sensor, route.to_node: touch}
        scope.added_roots.append(route)


def _visible_children(scope: Scope, node: tree.Node) -> None:
    """Before version 4, a CADLayer's `visible` has a value for each child. A child without one is shown."""
    if scope.may_change(node, "visible"):
        scope.file.approximate(node, "this CADLayer's 'visible' cannot change in VRML97", lost=True)
    shown = read(node, "visible", X3D_TYPES["MFBool"], ())
    remove_fields(node, "visible")
    children = field_of(node, "children")
    if not (children and children.value) or all(shown):
        return
    if isinstance(children.value, tree.Is):
        scope.file.approximate(node, "this CADLayer shows all the children that its PROTO is given", lost=True)
        return
    entries = list(tree.entries(children.value))
    for index, is_shown in enumerate(shown[: len(entries)]):
        if not is_shown:
            entries[index] = tree.Node("Switch", None, [tree.Field("choice", tree.List([entries[index]]))])
    children.value = tree.List([*entries])


def _visible(scope: Scope, node: tree.Node) -> None:
    """A node that is hidden, or that may become so, goes into a Switch."""
    if scope.may_change(node, "visible"):
        wrapper = tree.Node("", None, [tree.Field("children", tree.List([node]))])
        scope.use_stand_in(wrapper, "Visibility", node)
        scope.move_field(node, "visible", wrapper)
        scope.replacements[node] = wrapper
    elif not read(node, "visible", SFBool, True):
        scope.replacements[node] = tree.Node("Switch", None, [tree.Field("choice", tree.List([node]))])
    remove_fields(node, "visible")
