"""The cases in which no text shows exactly what `render` shows while it holds nothing of the hidden parts."""

from collections import defaultdict

from vrmltool.common.diagnostics import quoted
from vrmltool.files.reading import read_input
from vrmltool.language.scene import Node
from vrmltool.language.schema import Trait
from vrmltool.model.loading import World
from vrmltool.model.loading.url_targets import targets
from vrmltool.runtime.scripting.programs import MAKES_NODES
from vrmltool.tools.remove_parts.plan import refusal
from vrmltool.tools.remove_parts.survey import Survey, carries_nodes


def check_obstacles(world: World, survey: Survey) -> None:
    """Raises CallError for the first that the world has."""
    if survey.selection is None:
        return
    if survey.uncut:
        cause = "this Shape is hidden in one place, and its text is needed as it is for another"
        raise refusal(survey.uncut[0].place(), cause)
    _check_unplaced_shapes(survey)
    _check_routes(survey)
    _check_shared_points(survey)
    if survey.selection.only.patterns or survey.selection.hide.nodes:
        _check_scripts(world, survey)


def _check_unplaced_shapes(survey: Survey) -> None:
    assert survey.selection
    for node in survey.nodes:
        is_unplaced = Trait.SHAPE in node.kind.traits and node not in survey.placed and node in survey.staying
        if is_unplaced and not survey.selection.status(node, None):
            raise refusal(node.place(), "this Shape has no place in the scene until a Script gives it one")


def _check_routes(survey: Survey) -> None:
    for scope in survey.scopes:
        for route in scope.routes:
            source, target = route.source, route.target
            is_lost = source not in survey.staying and target in survey.staying
            if is_lost and Trait.POINTING_SENSOR not in source.kind.traits:
                raise refusal(route.place, f"{quoted(source.name or '')} is hidden, and sends events to what stays")
            if carries_nodes(route) and survey.is_left_out(target):
                raise refusal(route.place, f"this ROUTE sends nodes to {quoted(target.name or '')}, which is hidden")


def _check_scripts(world: World, survey: Survey) -> None:
    for script in survey.staying:
        if Trait.SCRIPT not in script.kind.traits:
            continue
        for held in script.held():
            if survey.is_left_out(held) and Trait.GROUP not in (held.standard or held).kind.traits:
                raise refusal(
                    script.place(), f"this Script holds {quoted(held.name or held.kind.name)}, which is hidden"
                )
        programs = list(script["url"])
        for target in targets(world.files.resolver, script):
            if target.path:
                programs.append(read_input(target.path, world.files.options).text)
        if any(map(MAKES_NODES.search, programs)):
            raise refusal(script.place(), "this Script makes nodes while it runs, which may be hidden ones")


def _check_shared_points(survey: Survey) -> None:
    """A Coordinate that stays must have no point that only a hidden geometry uses."""
    users: dict[Node, list[Node]] = defaultdict(list)
    for node in survey.nodes:
        if "coord" in node.kind.node_fields and node.standard is node and (points := node.node_at("coord")):
            users[points].append(node)
    for points, geometries in users.items():
        if points not in survey.staying or survey.staying.issuperset(geometries):
            continue
        shown: set[int] = set()
        hidden: set[int] = set()
        for geometry in geometries:
            is_indexed = "coordIndex" in geometry.kind.fields
            numbers = geometry["coordIndex"].tolist() if is_indexed else range(len(points["point"]))
            (shown if geometry in survey.staying else hidden).update(numbers)
        if hidden - shown - {-1}:
            raise refusal(points.place(), "this list has the points of a hidden Shape and those of one that stays")
