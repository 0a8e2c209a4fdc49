"""Our own worlds, mutated, through the lexer, the parser, the printer, lint, upgrade, X3D, the scene and geometry."""

import random
import re
import signal
import traceback
import warnings
from contextlib import suppress
from functools import cache
from pathlib import Path
from xml.etree import ElementTree

from tests.support import SAMPLES, with_header
from vrmltool.common.diagnostics import Sink, WorldError
from vrmltool.common.limits import Limits
from vrmltool.common.source import Source
from vrmltool.files.options import ReadOptions
from vrmltool.files.settings import Settings
from vrmltool.formats.x3d import writer as x3d
from vrmltool.language.schema import VRML1, VRML97
from vrmltool.language.schema.vrml97 import GEOMETRY
from vrmltool.language.syntax.printing.dumps import as_json, outline
from vrmltool.language.syntax.printing.printer import format_document
from vrmltool.language.syntax.printing.reformat import fingerprint
from vrmltool.language.syntax.reading import parse_file
from vrmltool.model.geometry import MeshCache
from vrmltool.model.loading import load_world
from vrmltool.tools.lint.catalogue import all_codes
from vrmltool.tools.lint.one_file import CheckRequest, Fixing, check_file
from vrmltool.tools.lint.run import validate
from vrmltool.tools.upgrade.text import upgraded_tree

LIMITS = Limits()
HANG_SECONDS = 20  # of processor time
TOKEN = re.compile(r'"[^"]*"|#.*|[][{}]|[^][{}\s",]+|\s+|.')
NUMBER = re.compile(r"[-+.0-9]")
NUMBERS = [
    "0",
    "-1",
    "1",
    "2",
    "3",
    "-2",
    "7",
    "0.5",
    "1e-30",
    "3e38",
    "-3e38",
    "1e999",
    "2147483647",
    "0xFF",
    "nan",
    "09",
]
MARKS = [
    *'{}[]"#.,()|\\\0\x1b\r\u2028é',
    "DEF",
    "USE",
    "IS",
    "ROUTE",
    "TO",
    "PROTO",
    "EXTERNPROTO",
    "NULL",
    "TRUE",
    "FALSE",
]
MARKS += ["field", "exposedField", "eventIn", "eventOut", "SFNode", "MFNode", "SFFloat", "fields", "isA", "[ ]", '""']
NAMES = sorted({name for kind in (*VRML1.values(), *VRML97.values()) for name in (kind.name, *kind.fields)})


@cache
def seeds():
    """The samples, the worlds beside this file, which between them use every node, and each rule's examples."""
    files = sorted([*SAMPLES.rglob("*.wrl"), *Path(__file__).with_name("seeds").glob("*.wrl")])
    examples = [with_header(text) for code in all_codes().values() for text in (code.wrong, code.right) if text]
    return [[TOKEN.findall(text) for text in group] for group in ([path.read_text() for path in files], examples)]


def mutated(seed):
    chance = random.Random(seed)
    tokens = list(chance.choice(chance.choice(seeds())))
    for _ in range(chance.choice([1, 1, 2, 3, 8])):
        at = chance.choice([index for index, token in enumerate(tokens) if index > 1 and token.strip()] or [0])
        donor = chance.choice([tokens, chance.choice(chance.choice(seeds()))])
        start, reach = chance.randrange(len(donor)), chance.choice([1, 3, 10, 40])
        numbers = [index for index, token in enumerate(tokens) if NUMBER.match(token)] or [at]
        match chance.randrange(10):
            case 0:
                del tokens[max(at, 1) : at + reach]
            case 1:
                tokens[at:at] = donor[start : start + reach]
            case 2:
                tokens.insert(at, chance.choice(MARKS) + chance.choice(["", " "]))
            case 3:
                tokens[at] = chance.choice(NAMES)
            case 4:
                tokens[at] = donor[start]
            case 5:
                del tokens[max(at, 1) : None if chance.random() < 0.2 else at + 1]
            case _:
                for index in chance.choices(numbers, k=reach):
                    tokens[index] = chance.choice(NUMBERS[:8] if reach > 3 else NUMBERS)
    return "".join(tokens)


def exercise(text):
    source = Source("fuzz.wrl", text)
    with suppress(WorldError):
        document = parse_file(source, Sink(), LIMITS)
        printed = format_document(document, LIMITS)
        outline(document), as_json(document)
        if document.intact and document.header.end:
            again = parse_file(Source("printed.wrl", printed), Sink(), LIMITS)
            assert fingerprint(again) == fingerprint(document), "print changed the tree"
            assert format_document(again, LIMITS) == printed, "print is not idempotent"
    validate(text=text, profile="kicad")
    check_file(CheckRequest(source, source.name, None, Settings(), ReadOptions(), exhaustive=True, fixing=Fixing.DIFF))
    with suppress(WorldError):
        upgraded = upgraded_tree(source, Sink(), ReadOptions(limits=LIMITS))[0]
        format_document(upgraded, LIMITS)
        ElementTree.fromstring(x3d.encode(upgraded, Sink(), LIMITS))
    with suppress(WorldError):
        world = load_world(source, Sink())
        meshes = MeshCache(world.sink, world.budget)
        for node in (node for scope in world.scene.scopes() for node in scope.nodes if node.kind.role == GEOMETRY):
            if node.standard is node and (mesh := meshes.of(node)):
                assert mesh.indices.max() < len(mesh.points)
                _ = mesh.normals, mesh.tex_coords, mesh.area, mesh.box


def _hang(*_):
    raise TimeoutError("a hang")


def failure(seed):
    return guarded(exercise, mutated(seed))


def guarded(work, *arguments):
    """The traceback of this run, or None. A warning from numpy counts, as a user would see it."""
    signal.signal(signal.SIGVTALRM, _hang)
    signal.setitimer(signal.ITIMER_VIRTUAL, HANG_SECONDS)
    try:
        with warnings.catch_warnings(action="error", category=RuntimeWarning):
            work(*arguments)
    except Exception:
        return traceback.format_exc(limit=-4)
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    return None
