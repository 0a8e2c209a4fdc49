"""A world with a ROUTE or a Script does the same as its upgrade, and as the copy that `validate --fix` has corrected.

The world is copied with the files that it reads, and each command is run on that folder, so that PROTO libraries and
Inlines are repaired too. Values, printed lines and pictures are compared before, while and after every sensor is
clicked or dragged. A difference passes only if the command exits 1 and says what is missing, and only in a few worlds.
"""

import shutil
from dataclasses import dataclass, field

import numpy as np

from tests.corpus.check import SKIPPED, Check, Result
from tests.corpus.checks.simulation import DRAGS
from tests.support import load, vrml
from vrmltool.common.diagnostics import WorldError
from vrmltool.language.scene import Prototype
from vrmltool.language.schema import Element
from vrmltool.language.schema.fields import MFRotation, SFRotation
from vrmltool.model.loading import ReadOptions
from vrmltool.runtime.scripting import simulate
from vrmltool.runtime.simulation import Click, Drag, RunOptions
from vrmltool.runtime.simulation.output.tracing import plain
from vrmltool.tools.render.pictures import picture_of
from vrmltool.tools.upgrade.conformance.values import CLAMPED

TIMES = (0.4, 2.3, 5.1)
FIRST_CLICK, LAST_CLICK = 0.5, 3.5
SIZE = (160, 120)
LEVELS = 3  # A pixel may be off by so many of 255, since lights that share an intensity are rounded.
MOST_OTHER_PIXELS = 0.001
MOST_NAMED = 0.02
NAMED = "differs, and the command says so"
# The repairs respell these fields. They are compared once an event has set them; until then the picture judges them.
RESPELT = {name for names in CLAMPED.values() for name in names}
RESPELT |= {"key", "keyValue", "skyAngle", "groundAngle", "vector", "maxFront", "maxBack", "intensity"}
RESPELT |= {"justify", "style", "family", "type"}


@dataclass
class Behaviour:
    files: list
    has_events: bool
    sensors: int = 0
    script_errors: int = 0
    printed: list = field(default_factory=list)
    values: list = field(default_factory=list)  # For each time: {(node, field): (value, whether it is as loaded)}.
    pictures: list = field(default_factory=list)


def named_nodes(world, simulation):
    nodes = [node for scope in world.scene.scopes() for node in scope.names.values()]
    return {simulation.names.label(node): node for node in nodes}


def values_of(simulation, nodes, loaded):
    values = {}
    for label, node in nodes.items():
        for name, spec in node.kind.fields.items():
            if not (spec.holds_value or spec.sends) or spec.resource or name == "url":
                continue
            # A PROTO's exposedField that was split has its latest value in the eventOut.
            is_split = isinstance(node.kind, Prototype) and not spec.sends and f"{name}_changed" in node.values
            value = simulation.read(node, f"{name}_changed" if is_split else name)
            is_as_loaded = node.values.get(name) is loaded.get(node, {}).get(name)
            if spec.type.element is Element.NODE:
                value = len(value) if spec.type.many else value is not None
                name = "number of " + name
            elif spec.type in (SFRotation, MFRotation):
                value = with_unit_axes(value)
            values[label, name] = value if isinstance(value, np.ndarray) else plain(value, str), is_as_loaded
    return values


def with_unit_axes(rotations):
    rows = np.array(rotations, float).reshape(-1, 4)
    rows[:, :3] /= np.maximum(np.linalg.norm(rows[:, :3], axis=1, keepdims=True), 1e-30)
    return rows


def behaviour_of(path, root):
    world = load(path, ReadOptions(root=root))
    scopes = world.scene.scopes()
    has_events = any(scope.routes or any(node.kind.name == "Script" for node in scope.nodes) for scope in scopes)
    behaviour = Behaviour([], has_events)
    if not has_events:
        return behaviour
    loaded = {node: dict(node.values) for scope in scopes for node in scope.names.values()}

    def listen(event):
        if getattr(event, "name", None) == "print":
            behaviour.printed.append(event.value)

    with simulate(world, RunOptions(times=TIMES, size=SIZE), listen) as simulation:
        nodes = named_nodes(world, simulation)
        sensors = simulation.clickable()
        behaviour.sensors = len(sensors)
        pause = (LAST_CLICK - FIRST_CLICK) / max(len(sensors), 1)
        for number, sensor in enumerate(sensors):
            time, drag = FIRST_CLICK + number * pause, DRAGS.get(sensor.kind.name)
            simulation.schedule(Drag(time, sensor, pause / 2, **drag) if drag else Click(time, sensor))
        for time in TIMES:
            simulation.advance(time)
            simulation.sync_values()
            behaviour.values.append(values_of(simulation, nodes, loaded))
            behaviour.pictures.append(np.asarray(picture_of(simulation)).astype(int))
    behaviour.script_errors = sum(diagnostic.code == "script-error" for diagnostic in world.sink.diagnostics)
    behaviour.files = [path, *world.files.resolver.found]
    return behaviour


def is_same(old, new):
    old, new = np.asarray(old), np.asarray(new)
    if old.shape != new.shape:
        return False
    if old.dtype.kind == new.dtype.kind == "f":
        return np.allclose(old, new, rtol=1e-12, atol=1e-4, equal_nan=True)
    return np.array_equal(old, new)


def first_difference(before, after):
    for what in ("has_events", "sensors", "script_errors", "printed"):
        if getattr(before, what) != getattr(after, what):
            return f"{what}: {getattr(before, what)!s:.100} became {getattr(after, what)!s:.100}"
    for number, time in enumerate(TIMES):
        for (label, name), (old, was_as_loaded) in before.values[number].items():
            # A node with an illegal name has another now, and is left to the picture.
            new, is_as_loaded = after.values[number].get((label, name), (old, True))
            is_respelt = (name in RESPELT or name == "number of children") and was_as_loaded and is_as_loaded
            if not (is_respelt or is_same(old, new)):
                return f"at {time} s, {label}.{name}: {old!s:.100} became {new!s:.100}"
        other_pixels = (np.abs(before.pictures[number] - after.pictures[number]) > LEVELS).any(axis=2).mean()
        if other_pixels > MOST_OTHER_PIXELS:
            return f"at {time} s, {other_pixels:.1%} of the picture"
    return None


def copy_files(files, folder, target):
    for path in set(files):
        if path.is_file():
            copy = target / path.relative_to(folder)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, copy)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def run(world, folder, scratch):
    try:
        before = behaviour_of(world, folder)
    except WorldError:
        return Result(SKIPPED)
    if not before.has_events:
        return Result(SKIPPED)
    copy, upgraded = scratch / "copy", scratch / "upgraded"
    copy_files(before.files, folder, copy)
    commands = {upgraded: vrml("upgrade", copy, "-o", upgraded, "--root", copy, "--jobs", 1)}
    unfixed = contents(copy)
    fixing = vrml("validate", copy, "--fix", "--root", copy, "--jobs", 1)
    if contents(copy) != unfixed:
        commands[copy] = fixing

    result = Result("same, also when fixed" if copy in commands else "same")
    for root, ran in commands.items():
        difference = first_difference(before, behaviour_of(root / world.relative_to(folder), root))
        if difference is None:
            continue
        # `validate` exits 1 for any error that is left, which says nothing about its corrections.
        if root is copy or ran.exit_code != 1:
            return Result("changed by --fix" if root is copy else "changed by upgrade", difference, failed=True)
        result = Result(NAMED, f"{difference}\n    {ran.stderr.strip()[-400:]}")
    return result


def conclude(results, report):
    compared = [result for result in results.values() if result.outcome != SKIPPED]
    named = sum(result.outcome == NAMED for result in compared)
    print(f"{CHECK.name}: {named} of {len(compared)} worlds differ with exit status 1; {MOST_NAMED:.0%} may")
    return named <= MOST_NAMED * len(compared)


CHECK = Check("repairs keep meaning", run, quick=False, conclude=conclude)
