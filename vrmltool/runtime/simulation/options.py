"""The options of a run, as plain data that can be sent to worker processes. Times are seconds since load."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any, Literal

from vrmltool.common.diagnostics import CallError, quoted
from vrmltool.common.limits import Limits, how_to_raise
from vrmltool.common.maths import Rotation
from vrmltool.common.part_options import PartOptions
from vrmltool.language.scene import Node
from vrmltool.model.snapshot import CameraRequest
from vrmltool.model.snapshot.options import LookOptions
from vrmltool.runtime.room import LONGEST_CHAT, LONGEST_NAME, MOST_VISITORS, plain_name
from vrmltool.runtime.simulation.names import wrong_name

EPOCH = 1e9  # The time at which a world is loaded, in seconds since 1970.
STEP = 1 / 60
SHORTEST_STEP = 1e-4  # It must be well above the microseconds that lie between the cascades of one moment.
LATEST = 1e9  # Beyond this, a timestamp cannot tell microseconds apart.

Pixel = tuple[float, float]  # Counted from the top left.
Target = Node | str | Pixel
AnyTarget = Any  # A program may also give one of the API's nodes, which the API replaces before a run.
Vector = tuple[float, float, float]


def check_time(time: float) -> None:
    if not 0 <= time <= LATEST:
        raise CallError(f"a time must be from 0 to {LATEST:g} seconds since load, not {time:g}")


@dataclass(frozen=True)
class Visitor:
    """One of several people in a world. `avatar` is a world file, or None for the built-in figure."""

    name: str
    avatar: str | PathLike[str] | None = None
    join: float = 0.0
    leave: float | None = None

    def __post_init__(self) -> None:
        if not self.name or self.name != plain_name(self.name):
            raise CallError(f"a visitor's name has 1 to {LONGEST_NAME} characters on one line, not {quoted(self.name)}")
        if self.avatar is not None and not Path(self.avatar).is_file():
            raise CallError(f"the avatar {quoted(str(self.avatar))} is not a file")
        check_time(self.join)
        if self.leave is not None and not self.join < self.leave <= LATEST:
            raise CallError(f"{quoted(self.name)} has to leave after joining")

    @staticmethod
    def unknown(name: str, visitors: "Iterable[Visitor]") -> CallError:
        right = [visitor.name for visitor in visitors]
        return wrong_name(f"there is no visitor {quoted(name)}", name, right, "the visitors are")


LONE_VISITOR = Visitor("visitor")


@dataclass(frozen=True)
class _Input:
    time: float
    visitor: str | None = field(default=None, kw_only=True)  # None stands for the first.


@dataclass(frozen=True)
class Say(_Input):
    text: str

    def __post_init__(self) -> None:
        if not 0 < len(self.text.strip()) <= LONGEST_CHAT:
            raise CallError(f"a visitor says 1 to {LONGEST_CHAT} characters at a time")


@dataclass(frozen=True)
class Click(_Input):
    target: AnyTarget


@dataclass(frozen=True)
class Hover(_Input):
    target: AnyTarget | None  # None takes the pointer off everything.


@dataclass(frozen=True)
class Drag(_Input):
    """Press on the target, move at a steady pace, and release. One of `to`, `move` and `turn` says how far."""

    target: AnyTarget
    duration: float = 0.0
    to: Pixel | None = None
    move: tuple[float, float] | None = None  # A translation in a PlaneSensor's plane.
    turn: float | Rotation | None = None  # An angle about the sensor's Y axis, or a SphereSensor's rotation.

    def __post_init__(self) -> None:
        check_time(self.duration)
        motions = [motion for motion in (self.to, self.move, self.turn) if motion is not None]
        if len(motions) != 1:
            raise CallError("give one of to, move and turn")
        _convert_numbers(self, to=2, move=2)
        if not (isinstance(self.turn, int | float) and math.isfinite(self.turn)):
            _convert_numbers(self, turn=4)


@dataclass(frozen=True)
class Send(_Input):
    target: str  # The target is written as NAME.field.
    value: Any  # A Python value. A string is read as it would be in a file.


@dataclass(frozen=True)
class Waypoint(_Input):
    """Where the viewer is at a time, in world coordinates. With no direction given, it keeps the last one."""

    position: Vector
    orientation: Rotation | None = None
    look_at: Vector | None = None

    def __post_init__(self) -> None:
        if self.orientation is not None and self.look_at is not None:
            raise CallError("give orientation or look_at, not both")
        _convert_numbers(self, position=3, orientation=4, look_at=3)


def _convert_numbers(entry: Drag | Waypoint, **lengths: int) -> None:
    """Check fields against their lengths, and make them tuples. A program may give lists or arrays."""
    for name, length in lengths.items():
        value = getattr(entry, name)
        if value is not None:
            numbers = tuple(map(float, value)) if isinstance(value, Iterable) else ()
            if len(numbers) != length or not all(map(math.isfinite, numbers)):
                raise CallError(f"{name} must be {length} finite numbers, not {value!r}")
            object.__setattr__(entry, name, numbers)


Input = Click | Hover | Drag | Send | Waypoint | Say


@dataclass(frozen=True)
class RunOptions:
    times: tuple[float, ...] = (0.0,)  # The times that are asked for, in rising order.
    fps: float = 30.0  # The rate at which a span of times was cut into frames.
    step: float = STEP
    epoch: float = EPOCH
    size: tuple[int, int] = (640, 480)
    viewpoint: str | int | None = None  # A name, a description, or a number from 1.
    camera: Literal["auto", "world", "fit"] = "auto"
    look: LookOptions = field(default_factory=LookOptions)
    turntable: bool = False  # Whether to frame the scene so that it stays in view as it turns.
    every_tick: bool = False  # Whether to run even the ticks that nothing in the world could observe.
    allow_java: bool = False
    inputs: tuple[Input, ...] = ()  # Inputs with the same time happen in this order.
    parts: PartOptions = field(default_factory=PartOptions)
    visitors: tuple[Visitor, ...] = ()  # If there are none, the run has one who is called "visitor".
    as_visitor: str | None = None  # Whose copy of the world is shown. None stands for the first.
    share: tuple[str, ...] = ()  # Each is written as NAME.field.

    def __post_init__(self) -> None:
        for time in (*self.times, *(entry.time for entry in self.inputs)):
            check_time(time)
        if not SHORTEST_STEP <= self.step <= LATEST:
            raise CallError(f"the step must be from {SHORTEST_STEP:g} to {LATEST:g} seconds, not {self.step:g}")
        if not 0 <= self.epoch <= 3 * LATEST:
            raise CallError(f"the epoch must be from 0 to {3 * LATEST:g} seconds, not {self.epoch:g}")
        if len(self.size) != 2 or not all(isinstance(side, Integral) for side in self.size):
            raise CallError(f"the size must be (width, height) in pixels, not {self.size!r}")
        if min(self.size) < 1:
            raise CallError("the size must be at least 1x1")
        if self.camera not in ("auto", "world", "fit"):
            raise CallError(f"the camera must be 'auto', 'world' or 'fit', not {self.camera!r}")
        if self.viewpoint is not None and self.look.angles:
            raise CallError("--viewpoint cannot go with --view or --orbit, which place the camera themselves")
        if self.viewpoint is not None and self.look.focus:
            raise CallError("--viewpoint cannot go with --focus, which places the camera itself")
        self._check_visitors()

    def _check_visitors(self) -> None:
        if len(self.visitors) > MOST_VISITORS:
            raise CallError(f"a room holds at most {MOST_VISITORS} visitors")
        if len({visitor.name.casefold() for visitor in self.visitors}) < len(self.visitors):
            raise CallError("each visitor needs a name of their own")
        self._visitor(self.as_visitor)
        for entry in self.inputs:
            visitor = self._visitor(entry.visitor)
            if not visitor.join <= entry.time <= (visitor.leave or LATEST):
                raise CallError(f"{quoted(visitor.name)} has an input at {entry.time:g}, but is not there at that time")

    def _visitor(self, name: str | None) -> Visitor:
        visitors = self.visitors or (LONE_VISITOR,)
        for visitor in visitors:
            if name in (None, visitor.name):
                return visitor
        raise Visitor.unknown(str(name), visitors)

    @property
    def visitor(self) -> Visitor:
        """The visitor whose copy of the world is shown."""
        return self._visitor(self.as_visitor)

    @property
    def own_inputs(self) -> list[Input]:
        return [entry for entry in self.inputs if self._visitor(entry.visitor) is self.visitor]

    @property
    def end(self) -> float:
        """The time at which the last input is over and all have joined and left, or 0 if nothing happens."""
        last = 0.0
        for entry in self.inputs:
            duration = entry.duration if isinstance(entry, Drag) else 0
            last = max(last, entry.time + duration)
        for visitor in self.visitors:
            last = max(last, visitor.leave or visitor.join)
        # What one visitor does last takes a tick to reach the others.
        return round(last + self.step + 1e-9, 9) if last and len(self.visitors) > 1 else last

    @property
    def camera_request(self) -> CameraRequest:
        return CameraRequest(self.size, self.camera, self.look, self.parts, self.turntable, self.viewpoint is not None)


def check_frames(count: float, limits: Limits, subject: str) -> None:
    if count > limits.frames:
        raise CallError(f"{subject} past the limit of {limits.frames:,}\n" + how_to_raise("frames"))


def frame_times(spans: Iterable[tuple[float, float | None]], fps: float, limits: Limits) -> tuple[float, ...]:
    """Return the sorted, distinct times of spans (start, stop), without their stops, and of instants (time, None)."""
    if not 0 < fps < math.inf:
        raise CallError(f"the frame rate must be more than 0, not {fps:g}")
    times: set[float] = set()
    for start, stop in spans:
        check_time(start)
        frames = 1.0
        if stop is not None:
            check_time(stop)
            if stop <= start:
                raise CallError(f"the span {start:g}:{stop:g} must stop after it starts")
            frames = max(round((stop - start) * fps, 6), 1)
        check_frames(len(times) + frames, limits, "the number of times asked for is")
        times.update(round(start + frame / fps, 9) for frame in range(math.ceil(frames)))
    return tuple(sorted(times))
