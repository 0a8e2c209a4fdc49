"""Mesh files to import. Each holds the bumpy grid of worlds.py, laid out as a common program writes it."""

import math

import numpy as np
from PIL import Image

from tests.benchmarks.worlds import terrain
from vrmltool.files.writing import replacing

STL_RECORD = np.dtype([("vectors", "<f4", (4, 3)), ("attribute", "<u2")])
STL_FACET = "  facet normal %e %e %e\n    outer loop\n" + "      vertex %e %e %e\n" * 3 + "    endloop\n  endfacet\n"
ROWS_AT_ONCE = 50_000


def lines(row_format, rows):
    """Format a 2-D array as bytes, a piece at a time."""
    for start in range(0, len(rows), ROWS_AT_ONCE):
        piece = rows[start : start + ROWS_AT_ONCE]
        yield (row_format * len(piece) % tuple(piece.ravel().tolist())).encode()


def facets(points, triangles):
    """For each triangle, its normal and then its corners."""
    corners = points[triangles]
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    return np.concatenate([normals[:, None], corners], axis=1)


def plain_obj(points, _, triangles):
    yield from lines("v %.6f %.6f %.6f\n", points)
    yield from lines("f %d %d %d\n", triangles + 1)


def full_obj(points, normals, triangles):
    """This has the order and the decimals of Blender's export."""
    yield b"mtllib ground.mtl\no Terrain\n"
    yield from lines("v %.6f %.6f %.6f\n", points)
    yield from lines("vn %.4f %.4f %.4f\n", normals)
    yield from lines("vt %.6f %.6f\n", points[:, ::2] / 10 + 0.5)
    yield b"s 1\nusemtl Ground\n"
    yield from lines("f %d/%d/%d %d/%d/%d %d/%d/%d\n", (triangles + 1).repeat(3, axis=1))


def binary_stl(points, _, triangles):
    records = np.zeros(len(triangles), STL_RECORD)
    records["vectors"] = facets(points, triangles)
    yield bytes(80) + len(records).to_bytes(4, "little")
    yield records.tobytes()


def text_stl(points, _, triangles):
    yield b"solid terrain\n"
    yield from lines(STL_FACET, facets(points, triangles))
    yield b"endsolid terrain\n"


MESHES = {
    "OBJ": ("plain.obj", plain_obj),
    "OBJ with normals and texture coordinates": ("full.obj", full_obj),
    "binary STL": ("binary.stl", binary_stl),
    "text STL": ("text.stl", text_stl),
}


def make_mesh(folder, kind, size):
    """The path of a mesh file of `size` triangles. It and its material are written only if it is not there yet."""
    name, pieces = MESHES[kind]
    path = folder / f"mesh-{size}-{name}"
    if not path.exists():
        (folder / "ground.mtl").write_text("newmtl Ground\nKd 0.8 0.8 0.8\nmap_Kd ground.png\n")
        Image.radial_gradient("L").convert("RGB").save(folder / "ground.png")
        grid = terrain(np.random.default_rng(0), size, math.ceil(math.sqrt(size / 2)))
        with replacing(path) as scratch, scratch.open("wb") as file:
            file.writelines(pieces(*grid))
    return path
