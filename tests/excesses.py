"""Worlds and calls that ask for too much. The tests check what is said, and the benchmark how soon."""

import os
import struct
import zlib
from collections.abc import Callable
from dataclasses import dataclass

from tests.support import VRML1, VRML97, write_world

LOADING = ("info", "trace", "render", "export")
DRAWING = ("info", "render", "export")
ALL = ("validate", "print", "upgrade", *LOADING)
BOX = "Shape { geometry Box { } }"


@dataclass(frozen=True)
class Excess:
    name: str
    world: str | Callable  # a text, or a function that writes the world to a path
    says: str  # each of `commands` prints this, and ends with a status other than 0
    commands: tuple[str, ...]
    options: tuple[str, ...] = ()

    def write(self, folder):
        path = folder / "world.wrl"
        if isinstance(self.world, str):
            write_world(path, self.world)
        else:
            self.world(path)
        return path

    def arguments(self, command, world):
        output = {"render": "out.png", "export": "out.glb"}.get(command)
        strict = ["--strict"] if command == "validate" else []
        options = self.options if command in self.commands else ()
        return [command, world, *strict, *options, *(["-o", world.with_name(output)] if output else [])]


def doubling(first, step, last="", times=40):
    return first + "".join(step.replace("@", str(level + 1)).replace("%", str(level)) for level in range(times)) + last


def gigabytes_of_gzip(path):
    megabyte = zlib.compress(b" " * 2**20, wbits=31)  # members of one stream, so that it is quick to make
    path.write_bytes(zlib.compress(VRML97.encode(), wbits=31) + megabyte * 4000)


def textured(url):
    return f'Shape {{ appearance Appearance {{ texture ImageTexture {{ url "{url}" }} }} geometry Box {{ }} }}'


def vast_texture(path):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", 60_000, 60_000, 8, 2, 0, 0, 0))
    path.with_name("vast.png").write_bytes(b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", b"") + chunk(b"IEND", b""))
    write_world(path, textured("vast.png"))


def names_a_pipe(path):
    os.mkfifo(path.with_name("pipe.wrl"))
    write_world(path, 'Inline { url "pipe.wrl" }')


def script(code, interface=""):
    return f'{BOX} DEF S Script {{ {interface} url "javascript: {code}" }}\n'


MANY = " ".join(f"{number} {number % 7}" for number in range(30_000))
SPINE = " ".join(f"0 {number} 0" for number in range(30_000))
EXCESSES = (
    Excess("100,000 nested groups", "Group { children [ " * 100_000 + "] } " * 100_000, "[limit]", ALL),
    Excess("100,000 nested Separators", VRML1 + "Separator { " * 100_000 + "} " * 100_000, "[limit]", ALL),
    Excess(
        "USE doubled 40 times",
        doubling(f"DEF N0 {BOX}", "DEF N@ Group { children [ USE N% USE N% ] }"),
        "[limit]",
        LOADING,
    ),
    Excess(
        "USE doubled 19 times",
        doubling(f"DEF N0 {BOX}", "DEF N@ Group { children [ USE N% USE N% ] }", times=19),
        "[limit]",
        DRAWING,
    ),
    Excess(
        "USE doubled 40 times, VRML 1.0",
        doubling(
            VRML1 + "Separator { DEF N0 Cube { }", "DEF N@ Group { USE N% Rotation { rotation 0 1 0 1 } USE N% }", "}"
        ),
        "[limit]",
        ("upgrade", *LOADING),
    ),
    Excess(
        "a light doubled 19 times",
        doubling("DEF N0 PointLight { }", "DEF N@ Transform { children [ USE N% USE N% ] }", times=19),
        "[limit]",
        DRAWING,
    ),
    Excess(
        "PROTO doubled 40 times",
        doubling(f"PROTO P0 [ ] {{ {BOX} }}", "PROTO P@ [ ] { Group { children [ P% { } P% { } ] } }", "P40 { }"),
        "[limit]",
        ("validate", *LOADING),
    ),
    Excess(
        "a PROTO in itself", "PROTO P [ ] { Group { children P { } } } P { }", "[recursion]", ("validate", *LOADING)
    ),
    Excess(
        "an EXTERNPROTO in itself",
        'EXTERNPROTO E [ ] "world.wrl#P" PROTO P [ ] { Group { children E { } } } P { }',
        "[recursion]",
        ("validate", *LOADING),
    ),
    Excess("an Inline in itself", 'Inline { url "world.wrl" }', "[recursion]", ("validate", *LOADING)),
    Excess("4 GB of gzip", gigabytes_of_gzip, "[limit]", ALL),
    Excess(
        "an SFImage of 2e9 by 2e9",
        "Shape { appearance Appearance { texture PixelTexture { image 2000000000 2000000000 3 0 } } geometry Box { } }",
        "[image-size]",
        ("validate", *LOADING),
    ),
    Excess(
        "an ElevationGrid of 2e9 by 2e9",
        "Shape { geometry ElevationGrid { xDimension 2000000000 zDimension 2000000000 height [ 0 ] } }",
        "world.wrl:2:",
        ("validate", *DRAWING),
    ),
    Excess(
        "an Extrusion of 30,000 by 30,000",
        f"Shape {{ geometry Extrusion {{ crossSection [ {MANY} ] spine [ {SPINE} ] }} }}",
        "[limit]",
        DRAWING,
    ),
    Excess("a texture of 60,000 by 60,000", vast_texture, "[limit]", ("render", "export")),
    Excess(
        "an index of 2^31",
        "Shape { geometry IndexedFaceSet { coord Coordinate { point 0 0 0 } coordIndex [ 2147483648 2147483647 ] } }",
        "[bad-number]",
        ("validate", *LOADING),
    ),
    Excess("1e999", "Shape { geometry Sphere { radius 1e999 } }", "[bad-number]", ("validate", *LOADING)),
    Excess(
        "an event storm",
        f"{BOX} DEF T TimeSensor {{ loop TRUE cycleInterval 1e-9 }}"
        + script("function tick() { }", "eventIn SFTime tick")
        + "ROUTE T.cycleTime TO S.tick",
        "[limit]",
        ("trace", "render", "export"),
        ("--time", "1000000"),
    ),
    Excess("a script that never ends", script("function initialize() { for (;;) { } }"), "world.wrl:2:", LOADING),
    Excess(
        "a script that makes nodes without end",
        script("function initialize() { var all = []; for (;;) all.push(Browser.createVrmlFromString('Group{}')); }"),
        "world.wrl:2:",
        LOADING,
    ),
    Excess(
        "a script that adds nodes at every tick",
        "DEF G Group { } DEF T TimeSensor { loop TRUE }"
        + script(
            f"function tick() {{ made = Browser.createVrmlFromString(new Array(2000).join('{BOX}')); }}",
            "eventIn SFTime tick eventOut MFNode made",
        )
        + "ROUTE T.time TO S.tick ROUTE S.made TO G.addChildren",
        "[limit]",
        ("trace", "render", "export"),
        ("--time", "100"),
    ),
    Excess("a URL that names a device", 'Inline { url "/dev/zero" }', "world.wrl:2:", ("validate", *LOADING)),
    Excess("a URL that names a pipe", names_a_pipe, "not a regular file", ("validate", *LOADING)),
    Excess("--size 1000000x1000000", BOX, "limit", ("render",), ("--size", "1000000x1000000")),
    Excess("a billion frames", BOX, "limit", ("trace", "render", "export"), ("--time", "0:1000000", "--fps", "1000")),
)
