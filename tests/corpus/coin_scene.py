#!/usr/bin/python3
"""What Coin3D, an independent VRML 1.0 and VRML97 reader, finds in a world.

    coin_scene.py WORLD              print a JSON summary of the drawn geometry
    coin_scene.py WORLD OTHER        exit 0 if both summaries agree, else say how they differ

The summary does not depend on node structure, so a world and its upgrade must agree.
Text and inlined files are left out: the two versions lay out and load them differently.
With --inventor first, the summary is of what Coin3D would show, as the check of Open Inventor files describes.
Exit 3: Coin cannot read the first world. Needs Debian's python3-pivy.
"""

import json
import math
import sys

from pivy import coin

LEFT_OUT = ("AsciiText", "Text2", "Text3", "VRMLText", "WWWInline", "VRMLInline", "File")


def unless_invisible(_, action, __):
    is_invisible = action.getDrawStyle() == coin.SoDrawStyle.INVISIBLE
    return coin.SoCallbackAction.PRUNE if is_invisible else coin.SoCallbackAction.CONTINUE


def start_blinkers(root):
    """Bring each running Blinker to the start of its cycle.

    Its whichChild is stale until one of its fields has changed and the queue has run, or until its second step.
    """
    search = coin.SoSearchAction()
    search.setType(coin.SoBlinker.getClassTypeId())
    search.setInterest(coin.SoSearchAction.ALL)
    search.apply(root)
    for path in search.getPaths():
        blinker = path.getTail()
        if blinker.on.getValue() and blinker.speed.getValue() > 0:
            blinker.speed.touch()
    coin.SoDB.getSensorManager().processDelayQueue(True)


def summarise(path, inventor=False):
    source = coin.SoInput()
    root = coin.SoDB.readAll(source) if source.openFile(path) else None
    if root is None:
        return None
    root.ref()
    if inventor:
        start_blinkers(root)
    low, high = [math.inf] * 3, [-math.inf] * 3
    total = {"triangles": 0, "area": 0.0, "length": 0.0, "points": 0}
    sums = {"centre": [0.0] * 3, "colour": [0.0] * 3, "colour_moment": [0.0] * 9, "transparency": [0.0]}

    def place(action, *vertices):
        matrix = action.getModelMatrix()
        points = [matrix.multVecMatrix(v.getPoint()).getValue() for v in vertices]
        for point in points:
            for axis in range(3):
                low[axis] = min(low[axis], point[axis])
                high[axis] = max(high[axis], point[axis])
        return points

    def triangle(_, action, *vertices):
        a, b, c = place(action, *vertices)
        if inventor and action.getDrawStyle() != coin.SoDrawStyle.FILLED:
            return
        u, v = [b[i] - a[i] for i in range(3)], [c[i] - a[i] for i in range(3)]
        area = math.hypot(u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]) / 2
        total["triangles"] += 1
        total["area"] += area
        state = action.getState()
        lazy = coin.SoLazyElement.getInstance(state)
        for vertex, point in zip(vertices, (a, b, c), strict=False):
            index = max(vertex.getMaterialIndex(), 0)
            colour = coin.SoLazyElement.getDiffuse(state, index % lazy.getNumDiffuse()).getValue()
            if inventor and not any(colour):  # VRML97 shows an unlit colour as an emissive one.
                colour = coin.SoLazyElement.getEmissive(state).getValue()
            clear = coin.SoLazyElement.getTransparency(state, min(index, lazy.getNumTransparencies() - 1))
            sums["transparency"][0] += clear * area / 3
            for i in range(3):
                sums["centre"][i] += point[i] * area / 3
                sums["colour"][i] += colour[i] * area / 3
                for j in range(3):
                    sums["colour_moment"][3 * i + j] += colour[i] * (a[j] + b[j] + c[j]) * area / 9

    def segment(_, action, *vertices):
        total["length"] += math.dist(*place(action, *vertices))

    def dot(_, action, vertex):
        place(action, vertex)
        total["points"] += 1

    walk = coin.SoCallbackAction()
    for name in LEFT_OUT:
        walk.addPreCallback(coin.SoType.fromName(name), lambda *_: coin.SoCallbackAction.PRUNE, None)
    if inventor:
        walk.addPreCallback(coin.SoComplexity.getClassTypeId(), lambda *_: coin.SoCallbackAction.PRUNE, None)
        walk.addPreCallback(coin.SoShape.getClassTypeId(), unless_invisible, None)
    for kind in (coin.SoShape.getClassTypeId(),):
        walk.addTriangleCallback(kind, triangle, None)
        walk.addLineSegmentCallback(kind, segment, None)
        walk.addPointCallback(kind, dot, None)
    walk.apply(root)

    summary = {**total, **{name: [x / (total["area"] or 1) for x in values] for name, values in sums.items()}}
    summary["box"] = low + high if low[0] <= high[0] else [0.0] * 6
    # Where each colour lies, relative to the centre: swapped colours change it, a shift does not.
    for i in range(3):
        for j in range(3):
            summary["colour_moment"][3 * i + j] -= summary["colour"][i] * summary["centre"][j]
    return summary


def differences(first, second):
    size = math.dist(first["box"][:3], first["box"][3:]) or 1
    allowed = {
        "area": 0.02 * first["area"],
        "length": 0.02 * first["length"],
        "points": 0,
        "box": 0.01 * size,
        "centre": 0.01 * size,
        "colour": 0.02,
        "colour_moment": 0.005 * size,
        "transparency": 0.02,
    }
    for name, limit in allowed.items():
        a, b = (x if isinstance(x, list) else [x] for x in (first[name], second[name]))
        if any(not abs(x - y) <= limit for x, y in zip(a, b, strict=False)):
            yield f"{name}: {[round(x, 4) for x in a]} against {[round(x, 4) for x in b]}"


def main(arguments):
    inventor = arguments[:1] == ["--inventor"]
    paths = arguments[inventor:]
    if len(paths) not in (1, 2):
        sys.exit(__doc__)
    first = summarise(paths[0], inventor)
    if first is None:
        print(f"Coin cannot read {paths[0]}")
        return 3
    if len(paths) == 1:
        print(json.dumps(first))
        return 0
    second = summarise(paths[1], inventor)
    found = [f"Coin cannot read {paths[1]}"] if second is None else list(differences(first, second))
    print("; ".join(found) or "same")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
