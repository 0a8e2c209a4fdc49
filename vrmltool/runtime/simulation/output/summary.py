"""What `vrml info` says of a world: what is drawn, what can be clicked, and from where it can be seen."""

from collections.abc import Hashable, Iterator
from typing import Any

from vrmltool.common.diagnostics import plural, printable
from vrmltool.common.maths import Floats
from vrmltool.language.scene import Node
from vrmltool.language.schema import Dialect, Trait
from vrmltool.model.geometry import Topology
from vrmltool.model.snapshot import Draws
from vrmltool.model.snapshot.parts import (
    COPY_NUMBER,
    MOST_COLOURS,
    Part,
    boxes_of,
    instance_names,
    main_colours,
    parts_of,
)
from vrmltool.model.snapshot.solids import Enclosure, SolidFinder
from vrmltool.runtime.simulation.input.targeting import is_enabled
from vrmltool.runtime.simulation.output.tracing import plain, spelt
from vrmltool.runtime.simulation.simulation import Simulation

MOST_PARTS_LISTED = 60  # The text lists no more than these. JSON has them all.


def summarise(simulation: Simulation) -> dict[str, Any]:
    """Describe the current moment in JSON's types. Each USE counts, and each LOD is at its finest level.

    Lengths are in world coordinates, and in millimetres if the run's options state a unit.
    """
    view = simulation.view(simulation.views.for_measuring(simulation.camera()))
    label = simulation.names.label
    bound, scale = simulation.bound.viewpoint, simulation.options.parts.scale
    solids = SolidFinder(view.draws)

    def elements(topology: Topology) -> int:
        return sum(len(mesh.indices) * len(uses) for mesh, uses in view.draws.by_unit() if mesh.topology is topology)

    def described(node: Node) -> dict[str, Any]:
        where = node.place().locate()
        return {"name": label(node), "file": where.file, "line": where.line}

    def clickable(node: Node) -> dict[str, Any]:
        entry = {**described(node), "type": node.kind.name, "enabled": is_enabled(node)}
        if Trait.ANCHOR in node.kind.traits:
            entry["description"] = node["description"]
            entry["url"] = list(node["url"])
        return entry

    def viewpoint(number: int, node: Node) -> dict[str, Any]:
        place = {"position": plain(simulation.camera_at(node).position * scale, label), "bound": node is bound}
        return {"number": number, **described(node), "description": node["description"], **place}

    titles = (node["title"].split() for node in simulation.world.scene.nodes if node.kind.name == "WorldInfo")
    return {
        "version": simulation.world.dialect.value,
        "dialect_version": simulation.world.dialect_version,
        "title": next((" ".join(words) for words in titles if words), None),
        "unit": "mm" if simulation.options.parts.unit else None,
        "shapes": len(view.draws),
        "triangles": view.draws.triangles,
        "lines": elements(Topology.LINES),
        "points": elements(Topology.POINTS),
        "area": plain(view.draws.area * scale**2, label),
        "box": None if view.draws.bounds is None else _box(view.draws.bounds * scale),
        **_enclosed(solids.whole, scale),
        "parts": _parts(simulation, view.draws, solids),
        "clickable": list(map(clickable, simulation.clickable())),
        "viewpoints": [viewpoint(number, node) for number, node in enumerate(simulation.viewpoints(), 1)],
    }


def _box(corners: Floats) -> Any:
    return plain(tuple(corners.ravel().tolist()), str)  # In a tuple, rounding noise becomes 0.


def _enclosed(enclosure: Enclosure, scale: float) -> dict[str, Any]:
    volume = enclosure.volume and float(f"{enclosure.volume * scale**3:.12g}")
    return {"closed": enclosure.closed, "volume": volume, "inside_out": enclosure.inside_out}


def _parts(simulation: Simulation, draws: Draws, solids: SolidFinder) -> list[dict[str, Any]]:
    parts = parts_of(draws, instance_names(simulation.world.scene))
    scale = simulation.options.parts.scale
    boxes = boxes_of(parts, draws) * scale
    triangles = draws.triangle_counts.tolist()
    known: dict[Hashable, list[str]] = {}

    def colours(part: Part) -> list[str]:
        found = []
        for number in part.draws:
            key = draws[number].colouring
            if key not in known:
                known[key] = main_colours(draws[number])
            found += known[key]
        return list(dict.fromkeys(found))[:MOST_COLOURS]

    return [
        {
            "name": part.name or simulation.names.label(part.node),
            "triangles": sum(triangles[number] for number in part.draws),
            "colours": colours(part),
            "textured": any(draws[number].appearance.texture for number in part.draws),
            "box": _box(box),
            **_enclosed(solids.enclosure(part.draws), scale),
        }
        for part, box in zip(parts, boxes, strict=True)
    ]


def summary_lines(summary: dict[str, Any]) -> Iterator[str]:
    unit = summary["unit"]
    length, area, volume = (f" {unit}", f" {unit}²", f" {unit}³") if unit else ("", "", "")
    dialect = Dialect(summary["version"]).label
    rows = [("version", f"{dialect} {summary['dialect_version']}" if summary["dialect_version"] else dialect)]
    if summary["title"]:
        rows.append(("title", summary["title"]))
    rows += [(name, f"{summary[name]:,}") for name in ("shapes", "triangles")]
    rows += [(name, f"{summary[name]:,}") for name in ("lines", "points") if summary[name]]
    rows.append(("area", f"{summary['area']:.6g}{area}"))
    if box := summary["box"]:
        rows.append(("box", f"{_numbers(box[:3])}  to  {_numbers(box[3:])}{length}"))
        rows.append(("size", _numbers([high - low for low, high in zip(box[:3], box[3:], strict=True)]) + length))
    if summary["triangles"]:
        rows.append(("closed", _closure(summary)))
    if summary["closed"]:
        rows.append(("volume", f"{summary['volume']:.6g}{volume}"))
    rows += _listing("parts", _part_lines(summary["parts"]))
    rows += _listing("clickable", list(map(_clickable, summary["clickable"])))
    rows += _listing("viewpoints", list(map(_viewpoint, summary["viewpoints"])))
    return (printable(f"{name:<12}{text}") for name, text in rows)


def _closure(summary: dict[str, Any]) -> str:
    if not summary["inside_out"]:
        return "yes" if summary["closed"] else "no"
    if not summary["closed"]:
        return "no, and partly inside out"
    if all(part["inside_out"] for part in summary["parts"] if part["closed"]):
        return "yes, but inside out"
    return "yes, but partly inside out"


def _part_lines(parts: list[dict[str, Any]]) -> list[str]:
    """Return a table with a line for each of the first parts. If they are too many, the copies of one share a line."""
    if len(parts) > MOST_PARTS_LISTED:
        parts = _with_copies_joined(parts)
    rows = [_part_row(part) for part in parts[:MOST_PARTS_LISTED]]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    rest = len(parts) - len(rows)
    if rest:
        lines.append(f"and {rest:,} more, which --format json lists")
    return lines


def _with_copies_joined(parts: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Join the parts whose names differ at most in a copy number, as Geant4's do, under a pattern that names them."""
    families: dict[str, list[dict[str, Any]]] = {}
    for part in parts:
        pattern = COPY_NUMBER.sub(lambda number: f"{number[0][0]}*", part["name"])
        families.setdefault(pattern, []).append(part)
    return [copies[0] if len(copies) == 1 else _joined(pattern, copies) for pattern, copies in families.items()]


def _joined(pattern: str, copies: list[dict[str, Any]]) -> dict[str, Any]:
    sides = list(zip(*(part["box"] for part in copies), strict=True))
    colours = [colour for part in copies for colour in part["colours"]]
    return {
        "name": f"{pattern} ({len(copies):,} copies)",
        "triangles": sum(part["triangles"] for part in copies),
        "colours": list(dict.fromkeys(colours)),
        "textured": any(part["textured"] for part in copies),
        "box": [*map(min, sides[:3]), *map(max, sides[3:])],
        "closed": all(part["closed"] for part in copies),
        "inside_out": any(part["inside_out"] for part in copies),
    }


def _part_row(part: dict[str, Any]) -> tuple[str, ...]:
    if part["textured"]:
        colours = "textured"
    else:
        colours = " ".join(part["colours"][:3])
        if len(part["colours"]) > 3:
            colours += " ..."
    if part["inside_out"]:
        closure = "inside out"
    elif part["closed"]:
        closure = "closed"
    else:
        closure = ""
    box = f"{_numbers(part['box'][:3], 5)} to {_numbers(part['box'][3:], 5)}"
    return printable(part["name"]), plural(part["triangles"], "triangle"), colours, box, closure


def _numbers(numbers: list[float], digits: int = 7) -> str:
    return " ".join(f"{number:.{digits}g}" for number in numbers)


def _listing(heading: str, lines: list[str]) -> list[tuple[str, str]]:
    return [("" if number else heading, line) for number, line in enumerate(lines or ["none"])]


def _clickable(entry: dict[str, Any]) -> str:
    words = [entry["name"], entry["type"]]
    first_url = entry.get("url", [])[:1]
    for text in (entry.get("description"), *first_url):
        if text:
            words.append(spelt(text, str))
    if not entry["enabled"]:
        words.append("(disabled)")
    return "  ".join(words)


def _viewpoint(entry: dict[str, Any]) -> str:
    words = [str(entry["number"]), entry["name"]]
    if entry["description"]:
        words.append(spelt(entry["description"], str))
    words.append(f"at {_numbers(entry['position'])}")
    if entry["bound"]:
        words.append("(bound)")
    return "  ".join(words)
