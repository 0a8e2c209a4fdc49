"""Small mesh files, written from the formats' specifications."""

import base64
import io
import json
import struct

import numpy as np
from PIL import Image

ELL = [(2, 1, 0), (1, 1, 0), (1, 2, 0), (0, 2, 0), (0, 0, 0), (2, 0, 0)]  # Its area is 3, and that of its fan is 4.
SQUARE = np.array([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)], np.float32)
QUARTERS = [[(255, 0, 0), (0, 255, 0)], [(0, 0, 255), (255, 255, 255)]]  # The top row is first.

TEXT_STL = """solid Left wing
facet normal 0 0 1\n outer loop\n vertex 0 0 0\n vertex 2 0 0\n vertex 0 3 0\n endloop\nendfacet
endsolid Left wing
solid Röhre
facet normal 0 0 0\n outer loop\n vertex 0 0 1\n vertex 1E0 0 1\n vertex 0 2 1\n endloop\nendfacet
facet normal -1.#IND 0 0\n outer loop\n vertex 0 0 1\n vertex 1 1 1\n vertex 2 2 1\n endloop\nendfacet
endsolid
"""
OBJ = (
    "mtllib my parts.mtl\no Bräcket\nusemtl Red #1\n"
    + "".join(f"v {x} {y} {z}\n" for x, y, z in ELL)
    + "f -6 -5 -4 \\\n -3 -2 -1\no Lid\ng Top # a comment\nusemtl Glass\n"
    + "v\t0 0 1\nv 1 0 1\nv 0 1 1\nvn 0 0.6 0.8\nvt 0 0\n"
    + "f -3//1 -2//1 -1//1\nl 1 2 3\n"
)
MTL = "newmtl Red #1\nKd 1 0 0\nKs 1 1 1\nNs 64\nnewmtl Glass\n\tKd 0.5\nTr 0.25\nnewmtl Unused\nmap_Kd absent.png\n"


def png(pixels=QUARTERS, size=32):
    Image.fromarray(np.array(pixels, np.uint8)).resize((size, size), Image.NEAREST).save(data := io.BytesIO(), "png")
    return data.getvalue()


def binary_stl(title=b"solid, but binary \xff", attributes=(0, 0)):
    facets = [
        struct.pack("<12fH", 0, 0, 0, *SQUARE[face].ravel(), each)
        for face, each in zip(([0, 1, 2], [0, 2, 3]), attributes, strict=True)
    ]
    return title.ljust(80) + struct.pack("<I", 2) + b"".join(facets)


def ply(form="ascii"):
    """A red hexagon and a blue triangle."""
    header = (
        f"ply\nformat {form} 1.0\ncomment Grüße\n"
        "element vertex 7\nproperty float x\nproperty float y\nproperty float z\n"
        "element face 2\nproperty list uchar int vertex_indices\n"
        "property uchar red\nproperty uchar green\nproperty uchar blue\nend_header\n"
    )
    rows = [*(("3f", each) for each in (*ELL, (0, 0, 1))), ("B6i3B", (6, *range(6), 255, 0, 0))]
    rows.append(("B3i3B", (3, 4, 5, 6, 0, 0, 255)))
    if form == "ascii":
        return (header + "".join(" ".join(map(str, row)) + "\n" for _, row in rows)).encode()
    return header.encode() + b"".join(struct.pack("<>"["big" in form] + layout, *row) for layout, row in rows)


def data_url(data):
    return f"data:application/octet-stream;base64,{base64.b64encode(data).decode()}"


def gltf(primitive=(), **more):
    """A unit square as a fan. Accessor 1 has texture coordinates as normalised bytes, interleaved with the points."""
    mapping = [(0, 255), (255, 255), (255, 0), (0, 0)]
    data = b"".join(struct.pack("<3f2Bxx", *point, *place) for point, place in zip(SQUARE, mapping, strict=True))
    return {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "mode": 6, **dict(primitive)}]}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3"},
            {"bufferView": 0, "byteOffset": 12, "componentType": 5121, "normalized": True, "count": 4, "type": "VEC2"},
        ],
        "bufferViews": [{"buffer": 0, "byteLength": 64, "byteStride": 16}],
        "buffers": [{"uri": data_url(data), "byteLength": 64}],
        **more,
    }


def textured_gltf(uri=None, factor=(1, 1, 1, 1), **reference):
    surface = {"baseColorTexture": {"index": 0, **reference}, "baseColorFactor": factor}
    return gltf(
        {"material": 0},
        materials=[{"pbrMetallicRoughness": surface, "extensions": {"KHR_materials_unlit": {}}}],
        textures=[{"source": 0}],
        images=[{"uri": uri or data_url(png())}],
    )


def with_accessor(model, rows, kind, dtype="<f4"):
    """Add an accessor for these rows to a glTF model, and return its number."""
    data = np.array(rows, dtype).tobytes()
    model["buffers"].append({"uri": data_url(data), "byteLength": len(data)})
    model["bufferViews"].append({"buffer": len(model["buffers"]) - 1, "byteLength": len(data)})
    component = {"<f4": 5126, "u1": 5121}[dtype]
    view = len(model["bufferViews"]) - 1
    model["accessors"].append({"bufferView": view, "componentType": component, "count": len(rows), "type": kind})
    return len(model["accessors"]) - 1


def posed_gltf():
    """The unit square. A morph target makes it 2 high, and its skin moves the top up by 4 and halves the whole."""
    model = gltf()
    mesh = model["meshes"][0]
    attributes = mesh["primitives"][0]["attributes"]
    attributes["JOINTS_0"] = with_accessor(model, [(0, 1, 9, 0)] * 4, "VEC4", "u1")
    attributes["WEIGHTS_0"] = with_accessor(model, [(1, 0, 0, 0)] * 2 + [(0, 1, 0, 0)] * 2, "VEC4")
    mesh["primitives"][0]["targets"] = [{"POSITION": with_accessor(model, SQUARE * (0, 2, 0), "VEC3")}]
    mesh["weights"] = [0.5]
    bound_at_one = np.eye(4)
    bound_at_one[3, 1] = -1  # The columns come first.
    inverses = with_accessor(model, [np.eye(4), bound_at_one], "MAT4")
    model["skins"] = [{"joints": [0, 1], "inverseBindMatrices": inverses}]
    model["nodes"] = [
        {"scale": [0.5, 0.5, 0.5], "children": [1, 2]},
        {"translation": [0, 5, 0]},
        {"mesh": 0, "skin": 0, "translation": [7, 7, 7]},
    ]
    return model


def square_ply(declarations, rows, vertex_values=""):
    """A text PLY file of the unit square's vertices, with more in its header and its body."""
    header = "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\nproperty float z\n"
    vertices = "".join(f"{x} {y} {z} {vertex_values}\n" for x, y, z in SQUARE)
    return f"{header}{declarations}\nend_header\n{vertices}{rows}\n"


def save(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    content = json.dumps(content) if isinstance(content, dict) else content
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path
