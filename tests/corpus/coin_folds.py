"""Print the area that Coin3D counts too much in a world, by splitting flat faces into triangles that overlap.

Such triangles face opposite ways, so the sum of their areas exceeds the length of the sum of their area vectors.
Run it with the Python that has Debian's python3-pivy.
"""

import math
import sys
from collections import defaultdict

from pivy import coin

FLAT = 1e-4  # The triangles of a flat face are parallel to within this angle, in radians.


def area_vectors_by_face(path):
    source = coin.SoInput()
    source.openFile(path)
    root = coin.SoDB.readAll(source)
    root.ref()
    shapes = []

    def shape(*_):
        shapes.append(defaultdict(list))
        return coin.SoCallbackAction.CONTINUE

    def triangle(_, action, *vertices):
        matrix = action.getModelMatrix()
        a, b, c = (matrix.multVecMatrix(vertex.getPoint()) for vertex in vertices)
        detail = vertices[0].getDetail()
        if detail and detail.isOfType(coin.SoFaceDetail.getClassTypeId()):
            face = coin.cast(detail, "SoFaceDetail").getFaceIndex()
            shapes[-1][face].append([part / 2 for part in (b - a).cross(c - a).getValue()])

    walk = coin.SoCallbackAction()
    walk.addPreCallback(coin.SoShape.getClassTypeId(), shape, None)
    for kind in (coin.SoFaceSet, coin.SoIndexedFaceSet):
        walk.addTriangleCallback(kind.getClassTypeId(), triangle, None)
    walk.apply(root)
    return [vectors for faces in shapes for vectors in faces.values()]


def excess(vectors):
    """The area of one face that is counted too often. It is 0 for a face that is not flat."""
    total = [sum(parts) for parts in zip(*vectors, strict=True)]
    true_area = math.hypot(*total)
    if not true_area:
        return 0
    counted = sum(math.hypot(*vector) for vector in vectors)
    projected = sum(abs(sum(x * y for x, y in zip(vector, total, strict=True))) for vector in vectors) / true_area
    return counted - true_area if projected >= counted * math.cos(FLAT) else 0


if __name__ == "__main__":
    print(sum(map(excess, area_vectors_by_face(sys.argv[1]))))
