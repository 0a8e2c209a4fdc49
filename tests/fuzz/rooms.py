"""Mutated messages, as a visitor could send them: a room refuses each, or passes on one that every visitor can take."""

import json
import random
import traceback
from contextlib import suppress
from functools import cache

from tests.fuzz.mutations import MARKS, NUMBERS, TOKEN
from tests.support import load
from vrmltool.runtime.room import LARGEST_VALUE, NOBODY, Refused, Room, encoded
from vrmltool.runtime.simulation import RunOptions, Simulation
from vrmltool.web.rooms import parsed

FIELDS = ("T.translation", "T.rotation", "W.info", "C.point", "S.whichChoice")
WORLD = """PROTO Event [ exposedField SFString name "P_a" exposedField SFVec3f vec3fFromServer 0 0 0
  exposedField SFInt32 int32FromServer 0 exposedField SFString stringFromServer "" ] { Group { } }
PROTO Words [ exposedField MFString info [ ] exposedField MFNode events [ ] exposedField MFString groupChat [ ]
  exposedField MFNode avatars [ ] ] { Group { } }
DEF SharedZone Words { events Event { } } DEF W Words { } DEF T Transform { } DEF S Switch { }
Shape { geometry PointSet { coord DEF C Coordinate { } } }"""
JOIN = {"type": "join", "name": "ann", "avatar": "a.wrl", "position": [1, 2, 3], "heading": 0.5}
NOW = 1_700_000_000_000_000
MESSAGES = [
    JOIN | {"type": "move"},
    {"type": "say", "text": "hello"},
    {"type": "gesture", "value": 2},
    {"type": "field", "name": "S.whichChoice", "value": 0, "stamp": NOW},
    {"type": "avatar", "avatar": "a.wrl"},
    *(
        {"type": "event", "name": "P_a", "kind": kind, "value": value}
        for kind, value in (("vec3f", [1, 2, 3]), ("int32", 4), ("string", "x"), ("bool", True))
    ),
    *(
        {"type": "field", "name": name, "value": value}
        for name, value in zip(FIELDS, ([1, 2, 3], [0, 1, 0, 2], ["a", "b"], [[1, 2, 3], [4, 5, 6]], 1), strict=True)
    ),
]
ODD_VALUES = [
    None,
    True,
    "",
    "\ud800\u202e\n",
    "x" * 9_000,
    [],
    [[]],
    [[[1]]],
    [1, "a"],
    [1, [2]],
    {},
    -1,
    2**70,
    1e29,
    1e308,
]


def text_of(seed):
    """A join and a few messages, one to a line."""
    chance = random.Random(seed)

    def mutated(message):
        if (way := chance.random()) < 0.6:
            donor = chance.choice(MESSAGES)
            value = chance.choice([chance.choice(ODD_VALUES), chance.choice(list(donor.values()))])
            message = message | {chance.choice(list(message)): value}
        tokens = TOKEN.findall(json.dumps(message))
        if way > 0.8:
            tokens[chance.randrange(len(tokens))] = chance.choice([*MARKS, *NUMBERS, "NaN", "Infinity", "9" * 5_000])
        return "".join(tokens).replace("\n", " ")

    return "\n".join([mutated(JOIN), *map(mutated, chance.choices(MESSAGES, k=4))])


@cache
def _world():
    return load(WORLD)


def exercise(text):
    room, (first, *rest) = Room(FIELDS, {"a.wrl"}), text.split("\n")
    room.join(JOIN)
    try:
        welcome, announcement = room.join(parsed(first))
    except Refused:
        welcome, announcement = room.join(JOIN)
    sent = [announcement]
    for line in rest:
        with suppress(Refused):
            sent.append(room.pass_on(welcome["visitor"], room.checked(parsed(line)), NOW))
    with Simulation(_world().copy(), RunOptions(share=FIELDS, camera="world")) as other:
        for message in sent:
            assert message["visitor"] in (welcome["visitor"], NOBODY)
            assert message.get("stamp", 0) < 2**53, "JavaScript would round this stamp"
            json.dumps(message, allow_nan=False)
            assert len(encoded(message)) < LARGEST_VALUE + 1_000
            other.expect_message(0, message)
        other.advance(0)


def failure(seed):
    try:
        exercise(text_of(seed))
    except Exception:
        return traceback.format_exc(limit=-4)
    return None
