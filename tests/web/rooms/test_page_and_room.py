"""The page's modules in Node, against the room: the same check on both sides, and the same values in the end."""

import json
import shutil
import subprocess
from contextlib import suppress
from importlib.resources import files
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from vrmltool.runtime.room import Refused, Room, encoded
from vrmltool.web.pages import rooms_file

pytestmark = pytest.mark.skipif(not shutil.which("node"), reason="Node is not installed")

RULES = json.loads(rooms_file([], [])) | {"page": "a", "fields": ["A.x"], "avatars": {"a.wrl": {}}, "served": True}
PLACE = {"position": [0, 0, 0], "heading": 0}
SEEDED = {"derandomize": True, "deadline": None, "database": None}


@pytest.fixture(scope="module")
def node(tmp_path_factory):
    """A function that runs a command of pages.mjs."""
    folder = tmp_path_factory.mktemp("node") / "page"
    shutil.copytree(files("vrmltool.web") / "page", folder)
    (folder / "package.json").write_text('{"type": "module"}')
    command = ["node", Path(__file__).with_name("pages.mjs"), folder]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:

        def run(*values):
            process.stdin.write(json.dumps(values).encode() + b"\n")
            process.stdin.flush()
            return json.loads(process.stdout.readline())

        yield run


def new_room():
    return Room(RULES["fields"], RULES["avatars"])


def room_takes(message):
    try:
        return bool(new_room().checked(message))
    except Refused:
        return False


def field(value):
    return {"type": "field", "name": "A.x", "value": value}


def event(value, kind="string", name="P_a"):
    return {"type": "event", "name": name, "kind": kind, "value": value}


def say(text):
    return {"type": "say", "text": text}


# A value may take 8,000 bytes. Its quotes or brackets take two, and each comma one.
TAKEN = [
    say("\U0001fae9"),  # This emoji is from Unicode 16.
    say("x" * 499 + "\U0001f600" * 2),
    say(" " * 600 + "x"),
    field([1] * 3_000),
    field([1] * 3_999),
    field([1e-7] * 1_333),
    field([1e-6] * 1_333),
    field([[0.5, 1e21], []]),
    event("ж" * 3_999),
    event("\ud800" * 1_333),
    event("", name="\U0001f600" * 100),
    event(-(2**31), "int32"),
    {"type": "avatar", "avatar": ""},
    {"type": "gesture", "value": 100},
]
IGNORED = [
    say("\u200d \u202e\n"),
    say(None),
    field([1] * 4_000),
    field([1e-7] * 1_334),
    field(1e30),
    field([[[1]]]),
    field(None),
    field(1) | {"name": "B.x"},
    event("ж" * 4_000),
    event("\ud800" * 1_334),
    event("", name="x" * 101),
    event(2**31, "int32"),
    event(True, "float"),
    event("", ["string"]),
    event("", "constructor"),
    {"type": "avatar", "avatar": "b.wrl"},
    {"type": "gesture", "value": 101},
    {"type": "move", "position": [0, 0], "heading": 0},
    {"type": ["say"]},
]


def test_the_page_and_the_room_take_the_same_messages(node):
    cases = TAKEN + IGNORED
    expected = [True] * len(TAKEN) + [False] * len(IGNORED)
    from_page = node("check", cases, RULES)
    assert [message is not None for message in from_page] == expected
    assert [room_takes(message) for message in cases] == expected
    assert all(room_takes(message) for message in from_page if message)


ITEMS = st.floats(-1e29, 1e29) | st.floats(-1e-3, 1e-3) | st.booleans() | st.text(max_size=4)


@settings(max_examples=100, **SEEDED)
@given(st.lists(ITEMS, max_size=5))
def test_the_page_and_the_room_measure_a_value_alike(node, items):
    [sent] = node("check", [field([*items, ""])], RULES)
    space = RULES["limits"]["largestValue"] - len(encoded(sent["value"]))
    fitting, too_large = node("check", [field([*items, "x" * length]) for length in (space, space + 1)], RULES)
    assert room_takes(fitting)
    assert too_large is None


class Network:
    """Three pages and a room. What a page sends, and what is sent to it, is on the way until the next tick."""

    MILLISECONDS_A_TICK = 250
    START = 1_700_000_000

    def __init__(self, node):
        self.node = node
        self.room = new_room()
        self.seconds = self.START
        self.numbers = {}
        self.inboxes = {0: [], 1: [], 2: []}
        self.opened = set()
        self.offline = set()
        node("start", RULES, ["Ben"] * 3, [0, 3_600_000, -5_000])
        self.tick(3)

    def drop(self, page):
        """The page hears nothing of it, and has to find out by the silence."""
        self.offline.add(page)
        self.inboxes[page].clear()
        if page in self.numbers:
            self.room.leave(self.numbers.pop(page))

    def cut(self, page):
        self.drop(page)
        self.node("cut", page)

    def mend(self, page):
        self.offline.discard(page)

    def restart(self):
        for page in self.inboxes:
            self.cut(page)
        self.room = new_room()

    def tick(self, count=1):
        for _ in range(count):
            for page, inbox in self.inboxes.items():
                if inbox:
                    self.node("deliver", page, json.dumps(inbox))
                    inbox.clear()
            self.seconds += self.MILLISECONDS_A_TICK / 1000
            for page, sent in enumerate(self.node("tick", self.MILLISECONDS_A_TICK)):
                self._serve(page, sent)

    def _serve(self, page, sent):
        if sent is None:
            self.opened.discard(page)
        elif page in self.offline:
            return
        elif page not in self.opened:
            self.opened.add(page)
            self.node("open", page)
        else:
            for text in sent:
                self._receive(page, json.loads(text))

    def _receive(self, page, request):
        if request["type"] == "join":
            welcome, _ = self.room.join(request)
            self.numbers[page] = welcome["visitor"]
            self.inboxes[page].append(welcome | {"time": self.seconds})
        elif page not in self.numbers:
            return
        elif request["type"] == "ping":
            self.inboxes[page].append({"type": "pong"})
        else:
            with suppress(Refused):
                message = self.room.pass_on(self.numbers[page], self.room.checked(request), round(self.seconds * 1e6))
                for other in self.numbers:
                    self.inboxes[other].append(message)

    def settle(self, order):
        """Let the pages come back one after the other."""
        for page in order:
            self.mend(page)
            while page not in self.numbers:
                self.tick()
            self.tick(3)
        return self.node("states")


PAGES = st.integers(0, 2)
STEPS = st.one_of(
    st.tuples(st.just("set"), PAGES, st.sampled_from([field, event])),
    st.tuples(st.sampled_from(["drop", "cut", "mend"]), PAGES),
    st.tuples(st.just("tick"), st.sampled_from([1, 2, 4])),
    st.just(("restart",)),
)
STALE_PAGE_RETURNS_FIRST = [("cut", 0), ("set", 1, field), ("set", 1, event), ("tick", 4), ("restart",)]
ALL_RETURN_AT_ONCE = [("drop", 2), ("set", 1, field), ("tick", 4), ("restart",), ("mend", 0), ("mend", 1), ("mend", 2)]


@settings(max_examples=100, **SEEDED)
@given(st.lists(STEPS, min_size=4, max_size=20), st.permutations(range(3)), st.booleans())
@example([("set", 0, field), ("set", 0, event), ("tick", 4), *STALE_PAGE_RETURNS_FIRST], [0, 2, 1], True)
@example([("set", 0, field), ("tick", 4), *ALL_RETURN_AT_ONCE], [0, 1, 2], True)
def test_all_pages_end_with_the_same_values_through_restarts_and_dropped_connections(node, steps, order, are_apart):
    """Where the changes lie further apart than a message takes, the last one wins. Each page keeps its name."""
    network = Network(node)
    last_values = {}
    for index, (step, *values) in enumerate(steps):
        if step == "set":
            page, make_message = values
            message = make_message(str(index))
            node("act", page, message)
            last_values[message["name"]] = message["value"]
            network.tick(3 if are_apart else 0)
        else:
            getattr(network, step)(*values)
    states = network.settle(order)

    in_room = {message["name"]: message["value"] for message in network.room.join(PLACE)[0]["kept"]}
    assert [state["values"] for state in states] == [in_room] * 3
    assert in_room.keys() == last_values.keys()
    if are_apart:
        assert in_room == last_values
    assert [state["name"] for state in states] == ["Ben", "Ben 2", "Ben 3"]


def test_a_page_holds_its_changes_back_while_the_room_is_behind(node):
    network = Network(node)
    sent = []
    for value in range(40):
        node("act", 0, field(value))
        sent += map(json.loads, node("tick", 50)[0])
    assert [message["value"] for message in sent] == list(range(10))
    node("deliver", 0, json.dumps([sent[0] | {"visitor": network.numbers[0], "stamp": 1}]))
    assert [json.loads(text) for text in node("tick", 50)[0]] == [field(39)]


def test_a_change_made_while_cut_off_arrives_though_the_clock_is_set_back(node):
    network = Network(node)
    network.cut(0)
    node("act", 0, field(1))
    node("setClockError", 0, -86_400_000)
    assert [state["values"] for state in network.settle([0])] == [{"A.x": 1}] * 3


def test_a_namesake_does_not_take_over_a_mute(node):
    ben, namesake = {"name": "visitor", "token": "1"}, {"name": "visitor", "token": "2"}
    arrivals = [namesake, namesake | {"name": "cy"}, ben | {"name": "ben"}, namesake, {"name": "ben", "token": "3"}]
    assert node("mute", ben, arrivals) == [True, False, True, False, True]
