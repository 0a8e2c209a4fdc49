"""Our own mesh files, mutated, through `import`. Each is refused, or gives a world that passes `validate --strict`."""

import json
import random
import re
import tempfile
import traceback
import warnings
from functools import cache
from pathlib import Path

from tests.formats import mesh_files as files
from tests.fuzz.mutations import NUMBERS
from vrmltool.common.diagnostics import Sink, WorldError
from vrmltool.common.part_options import PartOptions
from vrmltool.tools.import_mesh.importer import ImportOptions, imported
from vrmltool.tools.lint.run import validate

TOKEN = re.compile(rb'"[^"]*"|[-\w.]+|.', re.DOTALL)
ODD_VALUES = [each.encode() for each in (*NUMBERS, "NaN", "null", "[]", "{}", '"a"', "true", "1e300", "5123")]

STRIPS_AND_EDGES = """element tristrips 1\nproperty list int int vertex_indices\nproperty int material_index
element edge 1\nproperty int vertex1\nproperty int vertex2
element material 1\nproperty uchar red\nproperty uchar green\nproperty uchar blue"""
SMOOTHED_OBJ = """newmtl M\nKa 0.1 0.1 0.1\nKd 1 0 0\nd 0.5\nendmtl
v 1000 0 0 1 0 0 1\nv 1001 0 0 0 1 0\nv 1000 1 0\nv 1000 0 1\nvt 0 1
s 1\nf 1 2 3\nf 1 4 2\ns 0\nf 1 3 4\nusemtl M\nf 2/1 4/1 3/1\np 1 2
"""


@cache
def seeds():
    """Each is the name of the file to mutate, and its bytes."""
    model = files.textured_gltf(factor=(1, 0.5, 1, 0.5), extensions={"KHR_texture_transform": {"scale": [2, 2]}})
    model["nodes"] = [
        {"children": [1], "scale": [1, 2, 1], "rotation": [0, 1, 0, 0]},
        {"mesh": 0, "translation": [1, 0, 0]},
    ]
    model["meshes"][0]["primitives"] += [
        {"attributes": {"POSITION": 0, "NORMAL": 0, "COLOR_0": 0}, "mode": 5, "material": 1}
    ]
    model["materials"] += [
        {"alphaMode": "BLEND", "pbrMetallicRoughness": {"roughnessFactor": 0.5}, "emissiveFactor": [0, 0, 1]}
    ]
    return [
        *(("a.stl", each) for each in (files.TEXT_STL.encode(), files.binary_stl())),
        *(("a.ply", files.ply(form)) for form in ("ascii", "binary_little_endian")),
        ("a.ply", files.square_ply(STRIPS_AND_EDGES, "9 0 1 3 2 -1 0 2 2 1 0\n0 2\n255 0 0").encode()),
        ("a.obj", files.OBJ.encode()),
        ("a.obj", SMOOTHED_OBJ.encode()),
        ("a.gltf", json.dumps(files.posed_gltf()).encode()),
        ("my parts.mtl", files.MTL.encode()),
        *[("a.gltf", json.dumps(model).encode())] * 3,
    ]


def mutated(seed):
    chance = random.Random(seed)
    name, data = chance.choice(seeds())
    tokens = TOKEN.findall(data)
    numbers = [index for index, token in enumerate(tokens) if token[-1:].isdigit()] or [0]
    for _ in range(chance.choice([1, 1, 2, 4])):
        at = chance.randrange(len(tokens))
        match chance.randrange(6):
            case 0:
                tokens[at] = chance.choice([b"", chance.randbytes(1)])
            case 1:
                tokens[at] = chance.choice(tokens)
            case _:
                tokens[chance.choice(numbers)] = chance.choice(ODD_VALUES)
    return name, b"".join(tokens)


def text_of(seed):
    """The mutated file's name and bytes, as Python spells them."""
    return repr(mutated(seed))


def failure(seed):
    """The traceback of this run, or None."""
    name, data = mutated(seed)
    with tempfile.TemporaryDirectory() as scratch, warnings.catch_warnings(action="error", category=RuntimeWarning):
        for each, content in {"a.obj": files.OBJ, "my parts.mtl": files.MTL, name: data}.items():
            files.save(Path(scratch, each), content)
        mesh = Path(scratch, "a.obj" if name.endswith(".mtl") else name)
        try:
            text = imported(mesh, Sink(), ImportOptions(target=PartOptions("z", 2.54))).decode()
            assert not (faults := validate(text=text)), faults[0]
        except WorldError:
            pass
        except Exception:
            return f"seed {seed}: {traceback.format_exc(limit=-3)}"
    return None
