"""A room for simulations: they run on one clock, and each message arrives at the next tick."""

from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass
from typing import Any, Protocol

from vrmltool.common.diagnostics import CallError
from vrmltool.common.diagnostics.catalogue.running import NOT_SHARED
from vrmltool.model.loading import World
from vrmltool.model.snapshot import Camera
from vrmltool.model.snapshot.walk import Figure
from vrmltool.runtime.room import Message, Refused, Room
from vrmltool.runtime.simulation.options import Input, Visitor
from vrmltool.runtime.simulation.timing.clock import SECOND, nanoseconds


class Participant(Protocol):
    """What a room, and a caller who asks it for a visitor, needs of each visitor's simulation."""

    world: World
    tick_after: Callable[[int], int]

    def value(self, name: str) -> Any: ...

    def pose(self) -> Message: ...

    def schedule(self, entry: Input, *, check: bool = True) -> None: ...

    def expect_message(self, moment: int, message: Message) -> None: ...

    def without_sample(self, goal: int) -> AbstractContextManager[None]: ...

    def next_moment(self) -> int | None: ...

    def run(self, moment: int) -> None: ...


class VisibleAvatar(Protocol):
    """What a room needs of the avatar by which the others see a visitor."""

    def note(self, moment: int, message: Message) -> None: ...

    def figures(self, now: int, camera: Camera) -> list[Figure]: ...

    def close(self) -> None: ...


class _Anything:
    """The user has named the fields and the avatars, and each simulation has checked them."""

    def __contains__(self, _: object) -> bool:
        return True


@dataclass(eq=False)
class _Member:
    simulation: Participant
    visitor: Visitor
    number: int | None = None  # The visitor's number, while they are in the room.
    is_expected: bool = False
    held: list[Message] | None = None  # What the world sends before its visitor has joined.
    avatar: VisibleAvatar | None = None
    sent: tuple[int, int] = (0, 0)  # A moment, and the number of messages sent at it.


class OfflineRoom:
    """Every simulation is in a room, most often alone. With several visitors, `new_avatar` makes each one's avatar."""

    def __init__(self, new_avatar: Callable[[str], VisibleAvatar] | None = None) -> None:
        self.now = 0
        self._new_avatar = new_avatar
        self._room = Room(_Anything(), _Anything())
        self._members: dict[Participant, _Member] = {}
        # When each member leaves (False) or joins (True), in order.
        self._joins_and_leaves: list[tuple[int, bool, _Member]] = []

    def add(self, simulation: Participant, visitor: Visitor, *, is_expected: bool) -> None:
        """Call this before the simulation's world is loaded. A visitor who would share nothing is not expected."""
        self._members[simulation] = _Member(simulation, visitor)
        if is_expected:
            self.expect(simulation)

    def expect(self, simulation: Participant) -> None:
        """Let the simulation's visitor join and leave when their times come, unless that has been seen to."""
        member = self._members[simulation]
        if not member.is_expected:
            member.is_expected = True
            member.held = []
            for time, joins in ((member.visitor.join, True), (member.visitor.leave, False)):
                if time is not None:
                    self._joins_and_leaves.append((max(nanoseconds(time), self.now), joins, member))
            self._joins_and_leaves.sort(key=lambda change: change[:2])

    def simulation_of(self, name: str) -> Participant:
        for member in self._members.values():
            if member.visitor.name == name:
                return member.simulation
        raise Visitor.unknown(name, [other.visitor for other in self._members.values()])

    def close_avatars(self) -> None:
        for member in self._members.values():
            if member.avatar:
                member.avatar.close()

    def advance(self, goal: int) -> None:
        """Run every simulation to a moment. Where several have work at once, the first visitor's comes first."""
        if goal < self.now:
            raise CallError(f"the simulation is at time {self.now / SECOND:g}, and cannot go back to {goal / SECOND:g}")
        with ExitStack() as stack:
            for simulation in self._members:
                stack.enter_context(simulation.without_sample(goal))
            while True:
                next_moments = []
                for simulation in self._members:
                    moment = simulation.next_moment()
                    if moment is not None:
                        next_moments.append((moment, simulation))
                first = min((moment for moment, _ in next_moments), default=goal + 1)
                if self._joins_and_leaves and self._joins_and_leaves[0][0] < min(first, goal + 1):
                    self.now, joins, member = self._joins_and_leaves.pop(0)
                    if joins:
                        self._join(member)
                    else:
                        self._leave(member)
                elif first <= goal:
                    self.now = first
                    for moment, simulation in next_moments:
                        if moment == first:
                            simulation.run(moment)
                else:
                    break
            self.now = goal

    def send(self, simulation: Participant, message: Message) -> bool:
        """Take a visitor's message. Returns whether it will come back to them."""
        member = self._members[simulation]
        world = simulation.world
        last_moment, count = member.sent
        member.sent = self.now, (count + 1 if last_moment == self.now else 1)
        world.limits.check("messages", member.sent[1], world.source.place(), "the number of shared events at one time")
        if member.held is not None:
            member.held.append(message)
        elif member.number is not None:
            try:
                self._broadcast(member, self._room.receive(member.number, message), simulation.tick_after(self.now))
            except Refused as error:
                world.sink.report(NOT_SHARED, world.source.place(), f"the room refuses a message: {error}", lost=True)
                return False
        return member.held is not None or member.number is not None

    def figures_for(self, simulation: Participant, camera: Camera) -> list[Figure]:
        """The avatars that a simulation's visitor sees now."""
        if self._members[simulation].number is None:
            return []
        figures = []
        for member in self._members.values():
            if member.avatar and member.simulation is not simulation:
                figures += member.avatar.figures(self.now, camera)
        return figures

    def _join(self, member: _Member) -> None:
        visitor, simulation = member.visitor, member.simulation
        request = {"name": visitor.name, "avatar": str(visitor.avatar or ""), **simulation.pose()}
        welcome, announcement = self._room.join(request)
        member.number = welcome["visitor"]
        held, member.held = member.held, None
        if self._new_avatar:
            member.avatar = self._new_avatar(welcome["name"])
        # Joining takes no time, so that visitors who are there from the start are in the first picture.
        simulation.expect_message(self.now, welcome)
        self._broadcast(member, announcement, self.now)
        member.sent = 0, 0
        for message in held or ():
            self.send(simulation, message)

    def _leave(self, member: _Member) -> None:
        assert member.number
        self._broadcast(member, self._room.leave(member.number), member.simulation.tick_after(self.now))
        member.number = None

    def _broadcast(self, sender: _Member, message: Message, arrival: int) -> None:
        if sender.avatar:
            sender.avatar.note(arrival, message)
        for member in self._members.values():
            if member.number is not None:
                member.simulation.expect_message(arrival, message)
