"""Worlds to measure with. A seed gives the same scene in VRML97 and VRML 1.0.

mesh      one IndexedFaceSet of SIZE triangles
nodes     SIZE small transformed primitives
cad       SIZE parts of 100 triangles, each with normals and a material
glass     cad, with every part half transparent, inside a transparent box
shared    SIZE face sets on one Coordinate
reused    one part, USEd SIZE times
one-line  nodes, with no line end after the header
faults    SIZE nodes, each with a fault
"""

import math
import re

import numpy as np

from vrmltool.files.writing import replacing

HEADERS = {1: "#VRML V1.0 ascii\n", 97: "#VRML V2.0 utf8\n"}
PRIMITIVES = {
    1: (
        "Cube {{ width {0:.3f} height {0:.3f} depth {0:.3f} }}",
        "Sphere {{ radius {0:.3f} }}",
        "Cone {{ parts (SIDES | BOTTOM) height {0:.3f} }}",
    ),
    97: (
        "Box {{ size {0:.3f} {0:.3f} {0:.3f} }}",
        "Sphere {{ radius {0:.3f} }}",
        "Cone {{ bottom TRUE height {0:.3f} }}",
    ),
}


def vector(values):
    return " ".join(f"{value:.4f}" for value in values)


def table(row_format, rows):
    """Format a 2-D array as a bracketed list, one row to a line."""
    template = ",\n".join(["      " + row_format] * len(rows))
    return "[\n" + template % tuple(rows.ravel().tolist()) + "\n    ]"


def vectors(rows):
    return table("%.6f %.6f %.6f", rows)


def faces(triangles):
    return table("%d, %d, %d, -1", triangles)


def terrain(rng, count, columns):
    """Return the points, normals and `count` triangles of a bumpy grid."""
    rows = math.ceil(count / (2 * columns))
    z, x = np.mgrid[0 : rows + 1, 0 : columns + 1] / columns * 10 - 5
    y = np.sin(x) * np.cos(z) + rng.normal(0, 0.002, x.shape)
    points = np.stack([x, y, z], axis=-1).reshape(-1, 3)
    slopes = [-np.cos(x) * np.cos(z), np.ones_like(x), np.sin(x) * np.sin(z)]
    normals = np.stack(slopes, axis=-1).reshape(-1, 3)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    near = np.arange(len(points)).reshape(x.shape)[:-1, :-1].ravel()
    far = near + columns + 1
    triangles = np.stack([near, far, near + 1, near + 1, far, far + 1], axis=-1)
    return points, normals, triangles.reshape(-1, 3)[:count]


def face_set(vrml, points, triangles, normals=None):
    if vrml == 1:
        parts = [f"Coordinate3 {{ point {vectors(points)} }}"]
        if normals is not None:
            parts.append(f"Normal {{ vector {vectors(normals)} }}")
            parts.append("NormalBinding { value PER_VERTEX_INDEXED }")
        parts.append(f"IndexedFaceSet {{ coordIndex {faces(triangles)} }}")
        return "\n  ".join(parts)
    parts = [f"coord Coordinate {{ point {vectors(points)} }}"]
    if normals is not None:
        parts.append(f"normal Normal {{ vector {vectors(normals)} }}")
    parts.append(f"coordIndex {faces(triangles)}")
    return "IndexedFaceSet {\n    " + "\n    ".join(parts) + "\n  }"


def placed(vrml, rng, name, geometry):
    """Give a geometry a name, a random pose and a random colour."""
    pose = f"translation {vector(rng.uniform(-100, 100, 3))} rotation 0 1 0 {rng.uniform(0, math.tau):.4f}"
    material = f"Material {{ diffuseColor {vector(rng.random(3))} }}"
    if vrml == 1:
        return f"DEF {name} Separator {{\n  Transform {{ {pose} }}\n  {material}\n  {geometry}\n}}\n"
    return (
        f"DEF {name} Transform {{\n  {pose}\n  children [ Shape {{\n"
        f"    appearance Appearance {{ material {material} }}\n"
        f"    geometry {geometry}\n  }} ]\n}}\n"
    )


def mesh(vrml, rng, size):
    points, _, triangles = terrain(rng, size, math.ceil(math.sqrt(size / 2)))
    yield placed(vrml, rng, "Terrain", face_set(vrml, points, triangles))


def nodes(vrml, rng, size):
    for index in range(size):
        if index % 10 == 0:
            yield f"# group {index // 10}\n"
        primitive = PRIMITIVES[vrml][index % 3].format(rng.uniform(0.5, 2))
        yield placed(vrml, rng, f"Item{index}", primitive)


def cad(vrml, rng, size):
    for index in range(size):
        points, normals, triangles = terrain(rng, 100, columns=10)
        yield f"# part {index}\n"
        yield placed(vrml, rng, f"Part{index}", face_set(vrml, points, triangles, normals))


def glass(vrml, rng, size):
    case = placed(vrml, rng, "Case", PRIMITIVES[vrml][0].format(220))
    case = re.sub(r"translation \S+ \S+ \S+", "translation 0 0 0", case)
    return (text.replace("Material {", "Material { transparency 0.5") for text in (case, *cad(vrml, rng, size)))


def shared(vrml, rng, size):
    points, _, triangles = terrain(rng, 10 * size, math.ceil(math.sqrt(5 * size)))
    coordinates = f"{'Coordinate3' if vrml == 1 else 'DEF Points Coordinate'} {{ point {vectors(points)} }}\n"
    if vrml == 1:
        yield coordinates
    for index, part in enumerate(triangles.reshape(size, 10, 3)):
        if vrml == 1:
            yield f"IndexedFaceSet {{ coordIndex {faces(part)} }}\n"
        else:
            coord = "USE Points" if index else coordinates
            yield f"Shape {{ geometry IndexedFaceSet {{ coord {coord} coordIndex {faces(part)} }} }}\n"


def reused(vrml, rng, size):
    points, _, triangles = terrain(rng, 20, columns=5)
    yield placed(vrml, rng, "Part", face_set(vrml, points, triangles))
    template = "Separator {{ Translation {{ translation {} }} USE Part }}\n"
    template = template if vrml == 1 else "Transform {{ translation {} children USE Part }}\n"
    for place in rng.uniform(-300, 300, (size, 3)):
        yield template.format(vector(place))


def one_line(vrml, rng, size):
    return (re.sub(r"#.*|\n", " ", text) for text in nodes(vrml, rng, size))


def faults(vrml, rng, size):
    slips = [("translation", "translaton"), ("rotation 0 1 0", "rotation 0 1"), ("diffuseColor ", "diffuseColor 25")]
    items = (text for text in nodes(vrml, rng, size) if not text.startswith("#"))
    return (text.replace(*slips[index % len(slips)]) for index, text in enumerate(items))


KINDS = {
    "mesh": mesh,
    "nodes": nodes,
    "cad": cad,
    "glass": glass,
    "shared": shared,
    "reused": reused,
    "one-line": one_line,
    "faults": faults,
}


def make_world(folder, kind, size, vrml=97, seed=0):
    """The world's path. It is written only if it is not there yet."""
    path = folder / f"{kind}-{size}-vrml{vrml}-{seed}.wrl"
    if not path.exists():
        # A VRML 1.0 file holds exactly one root node.
        opening, closing = ("Separator {\n", "}\n") if vrml == 1 else ("", "")
        with replacing(path) as scratch, scratch.open("w") as file:
            file.write(HEADERS[vrml] + opening)
            file.writelines(KINDS[kind](vrml, np.random.default_rng(seed), size))
            file.write(closing)
    return path


def make_x3d_mesh(folder, size):
    """The path of the world `mesh` as X3D in XML. It is written only if it is not there yet."""
    path = folder / f"mesh-{size}.x3d"
    if not path.exists():
        points, _, triangles = terrain(np.random.default_rng(0), size, math.ceil(math.sqrt(size / 2)))
        with replacing(path) as scratch, scratch.open("w") as file:
            file.write("<?xml version='1.0'?>\n<X3D profile='Interchange' version='3.3'><Scene><Shape>\n")
            file.write(f"<IndexedFaceSet coordIndex='{faces(triangles).strip('[]')}'>\n")
            file.write(f"<Coordinate point='{vectors(points).strip('[]')}'/>\n")
            file.write("</IndexedFaceSet></Shape></Scene></X3D>\n")
    return path
