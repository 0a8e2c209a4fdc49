"""Translating face sets, line sets and point sets.

A VRML97 shape has one Material, and only its diffuse colour can vary. Where more varies,
the shape is split into several, which share their coordinates.
"""

from collections.abc import Hashable
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from vrmltool.language.dialects.vrml1.appearances import AppearanceNodes
from vrmltool.language.dialects.vrml1.bindings import Bound, CoordIndexRuns, Indices, bind, is_given, per_part
from vrmltool.language.dialects.vrml1.factory import NodeFactory, copy_origin
from vrmltool.language.dialects.vrml1.materials import NOT_DIFFUSE, Palette, Table, component, line_colours, period
from vrmltool.language.dialects.vrml1.state import INITIAL, State
from vrmltool.language.dialects.vrml1.textures import TextureMatrix, is_on
from vrmltool.language.dialects.vrml1.vertices import VertexNodes, bind_normals, winds_against
from vrmltool.language.scene import Node

Part: TypeAlias = tuple[Node | None, Node]  # an appearance and a geometry
Attributes: TypeAlias = dict[str, tuple[Node, Bound]]  # by the field of the geometry

OVERALL = ("DEFAULT", "OVERALL")
FIRST_ENTRY = np.zeros(1, np.int32)
INDICES_PER_TRIANGLE = 4
SHADES = 32  # A face's mean is rounded to so many levels, so that a smooth gradient makes few shapes.
_INDEX_FIELDS = {"color": "materialIndex", "normal": "normalIndex", "texCoord": "textureCoordIndex"}


class Batch(NamedTuple):
    """The faces or lines that can share one Material."""

    runs: Any  # The numbers of the faces or lines, or None for all.
    appearance: Node | None
    colour: tuple[Node, Bound] | None = None


class MeshTranslator:
    """Each public method takes a VRML 1.0 shape and its state, and gives the appearances and geometries for it."""

    def __init__(self, appearances: AppearanceNodes, factory: NodeFactory) -> None:
        self._appearances = appearances
        self._factory = factory
        self._vertices = VertexNodes(factory)
        self._uncoloured: dict[Hashable, Node] = {}

    def faces(self, shape: Node, state: State, mirrored: bool) -> list[Part]:
        # 1. A texture transformation that VRML97 cannot express is baked into the texture coordinates.
        mapping = self._appearances.mapping(state)
        baked = mapping if mapping and not mapping.exact else None
        mapping = None if baked else mapping
        textured = is_on(state["Texture2"])
        is_plain = _has_one_material(state)
        # 2. Reuse the geometry of an earlier visit, if only the material differs.
        vertex_state = [state[name] for name in ("Coordinate3", "Normal", "NormalBinding", "ShapeHints")]
        key = (shape, mirrored, baked, state["TextureCoordinate2"] if textured else None, *vertex_state)
        if is_plain and key in self._uncoloured:
            return [(self._appearances.entry(state, 0, mapping), self._uncoloured[key])]

        # 3. Bind the normals, the materials and the texture coordinates.
        runs = self._runs(shape, state, 3)
        if runs is None:
            return []
        normals = bind_normals(shape, state, runs)
        common = _hints(state, runs, normals, mirrored)
        attributes: Attributes = {}
        if normals:
            attributes["normal"] = self._vertices.normals(state["Normal"], mirrored), normals
        if is_plain:
            batches = [Batch(None, self._appearances.entry(state, 0, mapping))]
        else:
            bound = bind(state["MaterialBinding"]["value"], shape["materialIndex"], runs)
            batches = self._by_material(state, runs, bound, mapping)
        # Default coordinates follow the bounding box, which splitting and mirroring change.
        explicit = mirrored or len(batches) > 1
        if textured:
            texture_coordinates = self._vertices.texture_coordinates(shape, state, runs, baked, explicit)
            if texture_coordinates:
                attributes["texCoord"] = texture_coordinates
        # 4. Make an IndexedFaceSet for each batch.
        parts = self._parts("IndexedFaceSet", shape, state, mirrored, runs, batches, attributes, common)
        if is_plain:
            self._uncoloured[key] = parts[0][1]
        return parts

    def lines(self, shape: Node, state: State, mirrored: bool) -> list[Part]:
        runs = self._runs(shape, state, 2)
        if runs is None:
            return []
        if is_on(state["Texture2"]) or bind_normals(shape, state, runs):
            self._factory.approximate(shape, None, "lines are neither lit nor textured in VRML97")
        material = state["Material"]
        binding = state["MaterialBinding"]["value"]
        if _has_one_material(state):
            batch = Batch(None, self._unlit(material, FIRST_ENTRY)[0])
            return self._parts("IndexedLineSet", shape, state, mirrored, runs, [batch], {}, {})
        if binding.startswith("PER_PART"):  # A part is a segment, and VRML97 colours only whole polylines.
            firsts = np.flatnonzero(runs.is_vertex[:-1] & runs.is_vertex[1:])
            ends = np.full(len(firsts), -1, np.int32)
            runs = CoordIndexRuns(np.column_stack([runs.index[firsts], runs.index[firsts + 1], ends]).ravel())
            is_indexed = binding.endswith("INDEXED") and is_given(shape["materialIndex"])
            bound = per_part(shape["materialIndex"] if is_indexed else None, len(runs))
        else:
            bound = bind(binding, shape["materialIndex"], runs)
        used = np.unique(bound.used(runs))
        appearance, colours = self._unlit(material, used)
        batch = Batch(None, appearance, None if colours is None else self._coloured(material, colours, used, bound))
        return self._parts("IndexedLineSet", shape, state, mirrored, runs, [batch], {}, {})

    def points(self, shape: Node, state: State, mirrored: bool) -> list[Part]:
        source = state["Coordinate3"]
        material = state["Material"]
        total = len(source["point"])
        start = max(shape["startIndex"], 0)
        stop = total if shape["numPoints"] < 0 else min(total, start + shape["numPoints"])
        if start >= stop:
            return []
        coordinates = self._vertices.coordinates(source, mirrored)
        if stop - start < total:
            self._factory.count_generated(stop - start, shape, source["point"])
            coordinates = self._factory.make_auxiliary("Coordinate", {"point": coordinates["point"][start:stop]})
        geometry = self._factory.make("PointSet", shape, {"coord": coordinates})
        if is_on(state["Texture2"]) or state["Normal"] is not INITIAL["Normal"]:
            self._factory.approximate(shape, geometry, "points are neither lit nor textured in VRML97")
        is_plain = _has_one_material(state)
        appearance, colours = self._unlit(material, FIRST_ENTRY if is_plain else np.arange(start, stop, dtype=np.int32))
        if colours is not None:
            written = material["diffuseColor"] if len(material["diffuseColor"]) >= len(colours) else None
            self._factory.count_generated(len(colours), shape, written)
            made = self._factory.make_auxiliary("Color", {"color": colours})
            geometry.values["color"] = made
            if len(colours) == len(material["diffuseColor"]):
                copy_origin(made, "color", material, "diffuseColor")
        return [(appearance, geometry)]

    def _runs(self, shape: Node, state: State, least: int) -> CoordIndexRuns | None:
        """The faces or polylines of a shape. None if none has `least` vertices, or if there are no points."""
        index = shape["coordIndex"]
        self._factory.count_generated(len(index) // INDICES_PER_TRIANGLE, shape, index)
        runs = CoordIndexRuns(index)
        if not len(runs) or runs.sizes.max() < least:
            return None
        if not len(state["Coordinate3"]["point"]):
            self._factory.report_loss(shape, f"an {shape.kind.name} on an empty Coordinate3 is left out")
            return None
        if state["Coordinate3"] is INITIAL["Coordinate3"]:  # The file may have been meant to inherit its points.
            self._factory.report_loss(shape, f"an {shape.kind.name} has no Coordinate3 before it, and draws nothing")
        return runs

    def _unlit(self, material: Node, entries: Indices) -> tuple[Node, Table | None]:
        """The appearance of lines or points, and the colour of each entry if they differ."""
        colours = line_colours(material, entries)
        transparencies = component(material, "transparency", entries)
        varies = bool((colours != colours[0]).any())
        values = {"emissiveColor": tuple(colours[0].tolist()), "transparency": round(float(transparencies.mean()), 8)}
        appearance = self._appearances.plain(material, values)
        if (transparencies != transparencies[0]).any():
            message = "lines and points have one transparency; the mean is used"
            self._factory.approximate(material, appearance["material"], message, "transparency")
        return appearance, colours if varies else None

    def _coloured(self, material: Node, colours: Table, used: Indices, bound: Bound) -> tuple[Node, Bound]:
        node, index = self._appearances.colours.of(material, colours, used, bound.entries)
        return node, Bound(bound.per_vertex, index)

    def _by_material(
        self, state: State, runs: CoordIndexRuns, bound: Bound, mapping: TextureMatrix | None
    ) -> list[Batch]:
        """Split the faces into as few batches as the differences between their materials allow."""
        material = state["Material"]
        surface = self._appearances.surface
        used, entries = np.unique(bound.used(runs), return_inverse=True)
        if len(used) == 1:
            return [Batch(None, self._appearances.entry(state, int(used[0]), mapping))]
        # 1. One batch is enough if a Color node can express all that varies.
        palette = Palette(material, used, is_on(state["Texture2"]))
        rest = palette.rest
        diffuse = palette.diffuse
        varies = bool((rest != rest[0]).any())
        if varies and palette.is_emissive_only:
            colours = self._coloured(material, rest[:, NOT_DIFFUSE["emissiveColor"]], used, bound)
            return [Batch(None, surface(state, None, mapping), colours)]
        colour = self._coloured(material, diffuse, used, bound) if (diffuse != diffuse[0]).any() else None
        if not varies:
            values = palette.values(None if colour else diffuse[0], rest[0])
            return [Batch(None, surface(state, values, mapping), colour)]

        # 2. Give each face one value of the other fields: if they are bound to its vertices, their mean.
        firsts = np.cumsum(runs.sizes) - runs.sizes if bound.per_vertex else np.arange(len(runs))
        by_face = rest[entries[firsts]]
        blended = False
        if bound.per_vertex:
            means = np.add.reduceat(rest[entries], firsts) / runs.sizes[:, None]
            differs = np.abs(means - by_face) > 1e-9
            by_face = np.where(differs, (means * SHADES).round() / SHADES, by_face)
            blended = bool(differs.any())
        # 3. The faces with equal values make a batch.
        kinds, kind_of_face = np.unique(by_face, axis=0, return_inverse=True)
        order = np.argsort(kind_of_face.ravel(), kind="stable")
        batches = []
        batch_ends = np.cumsum(np.bincount(kind_of_face.ravel()))
        for chosen in sorted(np.split(order, batch_ends[:-1]), key=min):
            shades = diffuse[entries[firsts[chosen]]]
            is_even = not colour or not (bound.per_vertex or (shades != shades[0]).any())
            values = palette.values(shades[0] if is_even else None, kinds[kind_of_face.flat[chosen[0]]])
            batches.append(Batch(chosen, surface(state, values, mapping), None if is_even else colour))
        if blended:
            message = "only diffuseColor can vary from vertex to vertex; for the rest each face takes its mean"
            self._factory.approximate(material, batches[0].appearance, message)
        return batches

    def _parts(
        self,
        kind: str,
        shape: Node,
        state: State,
        mirrored: bool,
        runs: CoordIndexRuns,
        batches: list[Batch],
        attributes: Attributes,
        common: dict[str, Any],
    ) -> list[Part]:
        """A geometry node of the type `kind` for each batch, with its share of each index list."""
        coordinates = self._vertices.coordinates(state["Coordinate3"], mirrored)
        draws = runs.sizes >= (3 if kind == "IndexedFaceSet" else 2)
        parts: list[Part] = []
        for batch in batches:
            # 1. Choose the faces or lines that draw something. None keeps the whole index as it is written.
            chosen = batch.runs
            if chosen is not None:
                chosen = chosen[draws[chosen]]
            elif runs.has_gaps or not draws.all() or (runs.is_vertex[-1] and common.get("convex") is False):
                chosen = np.flatnonzero(draws)  # This also ends the last face with -1, as Coin3D needs if concave.
            if chosen is not None and not len(chosen):
                continue
            # 2. Make the node, with its part of the coordIndex.
            made = self._factory.make(kind, shape, {**common, "coord": coordinates}, repeated=bool(parts))
            index = runs.index if chosen is None else runs.pick(runs.index, chosen)
            indices = {"coordIndex": index}
            # 3. Add each attribute, with an index of its own only where the default would differ.
            batch_attributes = {"color": batch.colour, **attributes} if batch.colour else attributes
            for field, (node, bound) in batch_attributes.items():
                made.values[field] = node
                own = bound.entries
                if chosen is not None:
                    own = runs.pick(own, chosen) if bound.per_vertex else own[chosen]
                if not bound.per_vertex:
                    made.values[f"{field}PerVertex"] = False
                if own is not index and not np.array_equal(own, index if bound.per_vertex else np.arange(len(own))):
                    indices[f"{field}Index"] = own.astype(np.int32, copy=False)
                    if chosen is None:
                        copy_origin(made, f"{field}Index", shape, _INDEX_FIELDS[field])
            made.values.update(indices)
            parts.append((batch.appearance, made))
        return parts


def _has_one_material(state: State) -> bool:
    return state["MaterialBinding"]["value"] in OVERALL or period(state["Material"]) == 1


def _hints(state: State, runs: CoordIndexRuns, normals: Bound | None, mirrored: bool) -> dict[str, Any]:
    """The fields of an IndexedFaceSet that come from the current ShapeHints."""
    hints = state["ShapeHints"]
    ordering = hints["vertexOrdering"]
    is_ordered = ordering != "UNKNOWN_ORDERING"
    clockwise = ordering == "CLOCKWISE"
    if normals and not is_ordered:
        clockwise = winds_against(state, runs, normals)
    fields = {
        "ccw": clockwise == mirrored,
        "solid": is_ordered and hints["shapeType"] == "SOLID",
        "convex": hints["faceType"] == "CONVEX",
    }
    return fields if normals else {**fields, "creaseAngle": max(hints["creaseAngle"], 0.0)}
