"""A room for simulations: they run on one clock, and each message arrives at the next tick."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from vrmltool.common.diagnostics import CallError
from vrmltool.common.diagnostics.catalogue.running import NOT_SHARED
from vrmltool.model.snapshot import Camera
from vrmltool.model.snapshot.walk import Figure
from vrmltool.runtime.room import Message, Refused, Room
from vrmltool.runtime.simulation.options import Visitor
from vrmltool.runtime.simulation.timing.clock import SECOND, nanoseconds

if TYPE_CHECKING:
    from vrmltool.runtime.simulation.sharing.avatars import Avatar
    from vrmltool.runtime.simulation.simulation import Simulation


class _Anything:
    """The user has named the fields and the avatars, and each simulation has checked them."""

    def __contains__(self, _: object) -> bool:
        return True


@dataclass(eq=False)
class _Member:
    simulation: "Simulation"
    visitor: Visitor
    number: int | None = None  # in the room, while they are in it
    is_expected: bool = False
    held: list[Message] | None = None  # What the world sends before its visitor has joined.
    avatar: "Avatar | None" = None
    sent: tuple[int, int] = (0, 0)  # a moment, and the number of messages in it


class OfflineRoom:
    """Every simulation is in one, most often alone. `simulate_avatar` is needed only for several visitors."""

    def __init__(self, simulate_avatar: Callable[[Path], "Simulation"] | None = None) -> None:
        self.now = 0
        self._simulate_avatar = simulate_avatar
        self._room = Room(_Anything(), _Anything())
        self._members: dict[Simulation, _Member] = {}
        # When each member leaves (False) or joins (True), in order.
        self._comings_and_goings: list[tuple[int, bool, _Member]] = []

    def add(self, simulation: "Simulation", visitor: Visitor, *, is_expected: bool) -> None:
        """Call it before the simulation's world is loaded. A visitor who would share nothing is not expected."""
        self._members[simulation] = _Member(simulation, visitor)
        if is_expected:
            self.expect(simulation)

    def expect(self, simulation: "Simulation") -> None:
        """Let the simulation's visitor join and leave when their times come, unless that has been seen to."""
        member = self._members[simulation]
        if not member.is_expected:
            member.is_expected, member.held = True, []
            times = ((member.visitor.join, True), (member.visitor.leave, False))
            planned = [(max(nanoseconds(time), self.now), joins, member) for time, joins in times if time is not None]
            self._comings_and_goings = sorted([*self._comings_and_goings, *planned], key=lambda each: each[:2])

    def simulation_of(self, name: str) -> "Simulation":
        for member in self._members.values():
            if member.visitor.name == name:
                return member.simulation
        raise Visitor.unknown(name, [each.visitor for each in self._members.values()])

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
                due = [(moment, each) for each in self._members if (moment := each.next_moment()) is not None]
                first = min((moment for moment, _ in due), default=goal + 1)
                if self._comings_and_goings and self._comings_and_goings[0][0] < min(first, goal + 1):
                    self.now, joins, member = self._comings_and_goings.pop(0)
                    (self._join if joins else self._leave)(member)
                elif first <= goal:
                    self.now = first
                    for moment, simulation in due:
                        if moment == first:
                            simulation.run(moment)
                else:
                    break
            self.now = goal

    def send(self, simulation: "Simulation", message: Message) -> bool:
        """Take a visitor's message. Returns whether it will come back to them."""
        member, world = self._members[simulation], simulation.world
        member.sent = self.now, 1 + (member.sent[1] if member.sent[0] == self.now else 0)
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

    def figures_for(self, simulation: "Simulation", camera: Camera) -> list[Figure]:
        """The avatars that a simulation's visitor sees now."""
        if self._members[simulation].number is None:
            return []
        avatars = (member.avatar for each, member in self._members.items() if each is not simulation)
        return [figure for avatar in avatars if avatar for figure in avatar.figures(self.now, camera)]

    def _join(self, member: _Member) -> None:
        visitor, simulation = member.visitor, member.simulation
        request = {"name": visitor.name, "avatar": str(visitor.avatar or ""), **simulation.presence.pose()}
        welcome, announcement = self._room.join(request)
        member.number, held, member.held = welcome["visitor"], member.held, None
        if self._simulate_avatar:
            from vrmltool.runtime.simulation.sharing.avatars import Avatar

            member.avatar = Avatar(welcome["name"], self._simulate_avatar)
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
