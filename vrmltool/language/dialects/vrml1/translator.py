"""The walk that turns a VRML 1.0 graph into a VRML97 one.

Each group's children are translated into a list of siblings: finished nodes, transformations and cameras.
nesting.py makes nested nodes of such a list, and finds what it passes on to the enclosing group.
"""

from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np

from vrmltool.common.budget import Budget, Quantity
from vrmltool.common.diagnostics import Sink, quoted
from vrmltool.common.diagnostics.catalogue.scene import EXTENSION_NODE, UNKNOWN_FIELD
from vrmltool.files.world_files import Files
from vrmltool.language.dialects.vrml1 import groups
from vrmltool.language.dialects.vrml1.animation import BLINKING_SWITCH, Animation
from vrmltool.language.dialects.vrml1.cameras import CAMERAS, PlacedCamera, viewpoints
from vrmltool.language.dialects.vrml1.factory import NodeFactory
from vrmltool.language.dialects.vrml1.info import InfoTranslator, translate_vrml97_node
from vrmltool.language.dialects.vrml1.inventor import replace_inventor_nodes
from vrmltool.language.dialects.vrml1.lights import LIGHTS, lights_of
from vrmltool.language.dialects.vrml1.nesting import Sibling, is_directional_light, nest, propagated
from vrmltool.language.dialects.vrml1.open_inventor.connections import report_connections
from vrmltool.language.dialects.vrml1.open_inventor.walk import InventorWalk
from vrmltool.language.dialects.vrml1.shapes import ShapeTranslator
from vrmltool.language.dialects.vrml1.state import INITIAL, READS, SEPARATORS, SharedNodes, State, alternatives
from vrmltool.language.dialects.vrml1.transformations import TRANSFORMATIONS, Transformation, transformation_of
from vrmltool.language.scene import Node, Scene
from vrmltool.language.scene.node import NO_FILE
from vrmltool.language.schema import Dialect
from vrmltool.language.schema.extensions import READ_IN_VRML1, extension_fields
from vrmltool.language.syntax import tree

CHARACTERS_PER_VECTOR = 10  # A string that is written again counts as the vectors that would take as much text.
COST_OF_TRANSFORMING = 16  # Moving a camera or a light out of one group counts as so many copies of a node.


def translate(scene: Scene, sink: Sink, budget: Budget, files: Files, *, to_file: bool = False) -> Scene:
    """The VRML97 scene for a VRML 1.0 one. Raises WorldError past a limit.

    Call it under `deep_recursion`, on a graph that has passed `check_graph`. With `to_file` it also warns of what is
    exact in memory but is lost as text, such as an orthographic camera.
    """
    file = scene.document.source if scene.document else NO_FILE
    factory = NodeFactory(file, sink, budget, files, to_file)
    left_out = _report_unknown_fields(scene, sink) if to_file else []
    if scene.document and scene.document.dialect is Dialect.INVENTOR:
        report_connections(scene, factory)
        scene.roots = InventorWalk(scene, factory, budget).roots()
    else:
        replace_inventor_nodes(scene, factory, budget)
    sharing = SharedNodes(scene, budget)
    animation = Animation(factory)
    with np.errstate(all="ignore"):  # The determinant of a nearly flat matrix underflows.
        roots = _Translator(sharing, factory, animation).world(scene.roots)
    for message in left_out:
        factory.remark(None, message)
    if factory.file_remarks:
        roots = roots or [factory.make_auxiliary("WorldInfo", {})]
        roots[0].annotate().remarks[:0] = factory.file_remarks
    names = {node.name: node for node in factory.nodes if node.name}
    upgraded = Scene(roots, factory.nodes, names, animation.routes, document=scene.document)
    budget.spend(Quantity.COPIES, sharing.copies, file.place(), upgraded)
    budget.spend(Quantity.UPGRADED_VALUES, factory.generated, file.place(), upgraded)
    return upgraded


def _report_unknown_fields(scene: Scene, sink: Sink) -> list[str]:
    """Report unknown fields as losses, because the upgraded file lacks their values. Returns the messages."""
    messages = []
    for node in scene.nodes:
        for item in node.notes.unread if node.notes and node.kind.role else ():
            if isinstance(item, tree.Field):
                code = EXTENSION_NODE if (node.kind.name, item.name) in extension_fields() else UNKNOWN_FIELD
                messages.append(f"{quoted(item.name)} is not a field of {node.kind.name} and is left out")
                sink.report(code, node.file.place(*tree.name_span(item)), messages[-1], lost=True)
    return messages


class _Translator:
    def __init__(self, sharing: SharedNodes, factory: NodeFactory, animation: Animation) -> None:
        self._sharing = sharing
        self._animation = animation
        self._factory = factory
        self._shapes = ShapeTranslator(factory)
        self._info = InfoTranslator(factory)
        self._mirrored = False
        self._depth = 0
        self._hidden = False  # Whether the walk is under a Switch that chooses something else.
        self._earlier: dict[Hashable, tuple[list[Sibling], bool, int]] = {}
        self._reused: set[Sibling] = set()  # These may stand in several places, so no group may rename them.
        self._camera_switch: Node | None = None
        # Each point or spot light comes with `_drawn`, the count of shapes, at the start and the end of its scope.
        self._drawn = 0
        self._lights_in_scope: list[tuple[Node, int]] = []
        self._light_scopes: list[tuple[Node, int, int]] = []

    def world(self, roots: list[Node]) -> list[Node]:
        """The roots of the VRML97 world: the nodes from Infos, the Viewpoints, what is drawn, and the timers."""
        factory = self._factory
        while len(roots) == 1 and roots[0].kind.name == "Separator" and not roots[0].name:
            roots = roots[0]["children"]
        siblings: list[Sibling] = []
        self._visit(roots, INITIAL.copy(), siblings)
        cameras = [sibling for sibling in propagated(siblings, factory) if isinstance(sibling, PlacedCamera)]
        views = viewpoints(cameras, factory)
        if views and self._camera_switch:
            views = [factory.make("Group", self._camera_switch, {"children": views}, self._camera_switch.name)]
        self._end_light_scopes(0)
        for light, before, until in self._light_scopes:
            if light["on"] and until - before < self._drawn:
                factory.approximate(light, light, f"a {light.kind.name} now also lights the shapes outside its scope")
        drawn = nest(siblings, 0, factory)
        for transform, source, mirrored in factory.moved:
            self._animation.move(transform, source, mirrored)
        return [*self._info.nodes, *views, *drawn, *self._animation.nodes]

    def _visit(self, nodes: Sequence[Node], state: State, siblings: list[Sibling]) -> None:
        """Translate the nodes in order, updating `state` and appending the results to `siblings`."""
        shared = self._sharing.shared
        for node in nodes:
            kind = node.kind.name
            if kind in INITIAL:
                state[kind] = node
            elif kind in TRANSFORMATIONS:
                transformation, self._mirrored = transformation_of(node, self._mirrored, self._factory)
                if transformation.fields or transformation.name or transformation.moves:
                    siblings.append(transformation)
                elif transformation.remark:
                    self._factory.remark(None, transformation.remark)
            elif node not in shared:
                self._translate(node, state, siblings)
            elif not (self._hidden and _lacks_points(node, state)):
                self._revisit(node, state, siblings)

    def _revisit(self, node: Node, state: State, siblings: list[Sibling]) -> None:
        """Translate a node that is USEd, or reuse its earlier translation if the state that it reads is the same."""
        key = (self._sharing.key(node, state), self._mirrored)
        if key in self._earlier:
            translated, self._mirrored, drawn = self._earlier[key]
            state.update(self._sharing.effects(node).writes)
            self._drawn += drawn
            self._sharing.spend(max(0, len(translated) - 1), node)
        else:
            self._sharing.spend(1 + len(node.values.get("children", ())), node)
            translated = []
            before = self._drawn
            made = len(self._factory.nodes)
            self._translate(node, state, translated)
            if node.kind.name in READS:
                self._sharing.spend(len(self._factory.nodes) - made, node)
            self._earlier[key] = translated, self._mirrored, self._drawn - before
            self._reused.update(translated)
        siblings += translated

    def _translate(self, node: Node, state: State, siblings: list[Sibling]) -> None:
        kind = node.kind.name
        factory = self._factory
        if kind in SEPARATORS:
            self._separator(node, state, siblings)
        elif kind == "WWWInline":
            self._draw(node, groups.inline(node, state, factory), siblings)
        elif kind in READS:
            if kind == "AsciiText":
                factory.count_generated(sum(map(len, node["string"])) // CHARACTERS_PER_VECTOR, node, node["string"])
            self._draw(node, self._shapes.of(node, state, self._mirrored), siblings)
        elif kind in CAMERAS:
            siblings.append(PlacedCamera.of(node, self._mirrored))
        elif kind in LIGHTS:
            lights = lights_of(node, self._mirrored, factory)
            siblings += lights
            if kind != "DirectionalLight":
                self._lights_in_scope.append((lights[0], self._drawn))
        elif kind == "Info":
            siblings += self._info.info(node)
        elif kind in READ_IN_VRML1:
            siblings.append(translate_vrml97_node(node, factory))
        else:
            self._group(node, state, siblings)

    def _group(self, node: Node, state: State, siblings: list[Sibling]) -> None:
        """Translate a group that does not restore the state, or a node of an unknown type."""
        chosen = alternatives(node)
        if chosen is not None:
            self._choice(node, chosen, state, siblings)
            return
        if node.kind.role is None or "children" not in node.kind.fields:
            self._unknown(node)
        self._leaking_group(node, state, siblings)

    def _draw(self, source: Node, made: Node | None, siblings: list[Sibling]) -> None:
        if made:
            self._drawn += 1
            cannot_bake = self._mirrored and source.kind.name in ("AsciiText", "WWWInline")
            siblings.append(groups.with_negative_scale(source, made, self._factory) if cannot_bake else made)

    def _unknown(self, node: Node) -> None:
        if node.kind.name == "CALIGARISceneInfo":
            self._info.caligari(node)
        message = f"{quoted(node.kind.name)} has no form in VRML97 and is left out"
        self._factory.remark(None, message)
        if node.kind.role or len(node.kind.fields) > 1:  # The builder has reported the other unknown types.
            self._factory.warn(node, message)

    def _siblings_of(self, nodes: Sequence[Node], state: State) -> list[Sibling]:
        siblings: list[Sibling] = []
        self._depth += 1
        self._visit(nodes, state, siblings)
        self._depth -= 1
        return siblings

    def _end_light_scopes(self, keep: int) -> None:
        """End the scope of all point and spot lights but the first `keep`."""
        self._light_scopes += [(light, before, self._drawn) for light, before in self._lights_in_scope[keep:]]
        del self._lights_in_scope[keep:]

    def _propagated(self, group: Node, siblings: list[Sibling], **kinds: bool) -> list[Sibling]:
        """What a group passes on to the enclosing one, with the work counted against the budget."""
        translated = propagated(siblings, self._factory, **kinds)
        transformed_count = sum(type(sibling) is not Transformation for sibling in translated)
        self._sharing.spend(COST_OF_TRANSFORMING * transformed_count, group)
        return translated

    def _separator(self, node: Node, state: State, siblings: list[Sibling]) -> None:
        mirrored = self._mirrored
        light_count = len(self._lights_in_scope)
        factory = self._factory
        inner = self._siblings_of(node["children"], state.copy())
        self._mirrored = mirrored
        if len(self._lights_in_scope) > light_count:
            self._end_light_scopes(light_count)
        nodes = nest(inner, self._depth, factory)
        if node.kind.name == "WWWAnchor" and (node["name"] or node["description"]) and nodes:
            siblings.append(groups.anchor(node, nodes, factory))
        elif node.kind is groups.FACING_SEPARATOR:
            siblings.append(groups.billboard(node, nodes, factory))
        elif nodes:
            siblings.append(groups.enclose(node, nodes, self._reused, factory))
        if PlacedCamera in map(type, inner):
            siblings += self._propagated(node, inner)

    def _leaking_group(self, node: Node, state: State, siblings: list[Sibling]) -> None:
        """Translate a group whose changes of state outlast it. It becomes a node only if it has to."""
        children = node.values.get("children", ())
        mirrored = self._mirrored
        restores_transform = node.kind.name == "TransformSeparator"
        if not (node.name or restores_transform or node in self._sharing.shared):
            self._visit(children, state, siblings)
            return
        inner = self._siblings_of(children, state)
        if restores_transform:
            self._mirrored = mirrored
        if nodes := nest(_drawn_part(inner), self._depth, self._factory):
            siblings.append(groups.enclose(node, nodes, self._reused, self._factory))
        elif node.kind.name == "Switch":
            self._note_cameras(node, inner)
        siblings += self._propagated(node, inner, lights=True, transformations=not restores_transform)

    def _choice(self, node: Node, chosen: int, state: State, siblings: list[Sibling]) -> None:
        """Translate a Switch or an LOD. Each child starts from the same state, and the chosen one's state lasts."""
        entry = state.copy()
        factory = self._factory
        mirrored = mirrored_after = self._mirrored
        was_hidden = self._hidden
        choices: list[Node | None] = []
        cameras: list[Sibling] = []
        leaving: list[Sibling] = []
        for index, child in enumerate(node["children"]):
            self._mirrored = mirrored
            light_count = len(self._lights_in_scope)
            drawn = self._drawn
            self._hidden = was_hidden or (index != chosen and node.kind.name == "Switch")
            inner = self._siblings_of([child], state if index == chosen else entry.copy())
            if index == chosen:
                mirrored_after = self._mirrored
                leaving = self._propagated(node, inner, lights=True, transformations=True)
                inner = _drawn_part(inner)
            else:
                hidden = self._propagated(node, inner)
                cameras += [
                    replace(sibling, traversed=False) for sibling in hidden if isinstance(sibling, PlacedCamera)
                ]
                self._drawn = drawn
                del self._lights_in_scope[light_count:]
            nodes = nest(inner, self._depth, factory)
            choices.append(groups.enclose(None, nodes, self._reused, factory) if nodes else None)
        self._mirrored = mirrored_after
        self._hidden = was_hidden
        if not any(choices):
            self._note_cameras(node, cameras + leaving)
        elif node.kind.name == "LOD":
            siblings.append(groups.level_of_detail(node, choices, mirrored, factory))
        else:
            switch = groups.switch(node, choices, chosen, factory)
            if node.kind is BLINKING_SWITCH:
                self._animation.blink(switch, node, choices)
            siblings.append(switch)
        siblings += cameras + leaving

    def _note_cameras(self, switch: Node, translated: list[Sibling]) -> None:
        """Remember the first named Switch of cameras, by convention `Cameras`.

        The group of Viewpoints gets its name.
        """
        if switch.name and not self._camera_switch and PlacedCamera in map(type, translated):
            self._camera_switch = switch


def _lacks_points(node: Node, state: State) -> bool:
    """Whether a shape has indices past the current coordinates. Authors hide such shapes in a Switch for later USE."""
    return "coordIndex" in node.values and node["coordIndex"].max(initial=0) >= len(state["Coordinate3"]["point"])


def _drawn_part(siblings: list[Sibling]) -> list[Sibling]:
    """The siblings without the transformations, cameras and lights at their end, which act only outside the group."""
    end = len(siblings)
    while end and (not isinstance(siblings[end - 1], Node) or is_directional_light(siblings[end - 1])):
        end -= 1
    return siblings[:end]
