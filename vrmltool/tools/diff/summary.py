"""The report for people: the overall size, and then one line for what has changed together."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import PurePath

from vrmltool.common.diagnostics import plural, printable
from vrmltool.model.snapshot import Placement
from vrmltool.tools.diff.changes import Change, Verb, joined, names_text
from vrmltool.tools.diff.descriptions import Description, by_part, part_change, size_text, unit_text
from vrmltool.tools.diff.differences import Comparison
from vrmltool.tools.diff.model import Model
from vrmltool.tools.diff.part_changes import ShapeChange
from vrmltool.tools.diff.shapes import Shape

Path = tuple[str, ...]  # The names of groups from the outside in, which is how both worlds know the same group.

NUMBERS = re.compile(r"[-+\d.\s]+")
MOST_IN_A_GROUP = 8  # A named group with more lines than this gets one line for them all.
MOST_OF_A_VERB = 20  # More lines than this with one verb become one line.
MOST_ALIKE = 4  # More nodes or routes than this with the same change share a line.


@dataclass
class Line:
    change: Change
    shapes: list[ShapeChange]  # The changes that it stands for.
    within: Path  # The named groups around all of them.
    names: Sequence[str] = ()  # The parts and groups that it stands for, if there are several.


def text_lines(comparison: Comparison) -> Iterator[str]:
    if comparison.is_same:
        yield "no changes"
        return
    if size := _size_change(comparison.old_shapes, comparison.new_shapes):
        yield f"{'size':<12}{size}"
    changes = [*_PartLines(comparison).changes(), *_merged_nodes(comparison.other_changes)]
    for change in changes:
        name = change.name if change.kind == "part" else f"{change.kind} {change.name}"
        detail = f": {change.detail}" if change.detail else ""
        yield printable(f"{change.change:<12}{name}{detail}  ({change.file}:{change.line})")
    yield plural(len(changes), "change")


def _size_change(old: list[Shape], new: list[Shape]) -> str:
    """Describe the box around the shapes that are shown, or return nothing if there are none."""
    old = [shape for shape in old if shape.is_shown]
    new = [shape for shape in new if shape.is_shown]
    if not (old or new):
        return ""
    unit = unit_text((new or old)[0])
    before = size_text(old) if old else "nothing"
    after = size_text(new) + unit if new else "nothing"
    if before + unit == after:
        return f"{after}, as before"
    return f"from {before}{'' if new else unit} to {after}"


class _PartLines:
    """Sums up the changes of the shapes, as far as that loses nothing which a reader could take in."""

    def __init__(self, comparison: Comparison) -> None:
        self._comparison = comparison
        self._named_groups: dict[Placement, list[tuple[str, Placement]]] = {}

    def changes(self) -> list[Change]:
        if not self._comparison.shapes:
            return []
        lines = self._whole_groups(self._comparison.shapes)
        lines = self._merged_alike(lines)
        lines = self._merged_by_group(lines)
        lines = self._merged_by_verb(lines)
        return _without_repeats([line.change for line in lines])

    def _groups_around(self, shape: Shape) -> list[tuple[str, Placement]]:
        placement = shape.draw.placement
        if placement not in self._named_groups:
            self._named_groups[placement] = _groups_with_names(shape.model, placement)
        return self._named_groups[placement]

    def _path(self, shape: Shape) -> Path:
        return tuple(name for name, _ in self._groups_around(shape))

    def _path_around(self, shape: Shape) -> Path:
        """Return the names of the groups around a shape's part, which may be a named group itself."""
        return tuple(name for name, group in self._groups_around(shape) if group.node is not shape.part.node)

    def _whole_groups(self, changes: list[ShapeChange]) -> list[Line]:
        """Give one line to the outermost named group all of whose shapes have changed alike, and to each other part."""
        # 1. Count the shapes of each group, and those of them that have changed in each manner.
        sizes: Counter[Placement] = Counter()
        for shape in (*self._comparison.old_shapes, *self._comparison.new_shapes):
            sizes.update(group for _, group in self._groups_around(shape))
        manners = [(change.verb, change.manner) for change in changes]
        counts: Counter[Hashable] = Counter()
        for change, manner in zip(changes, manners, strict=True):
            counts.update((group, manner) for _, group in self._groups_around(change.shape))

        # 2. Give each change to the outermost group for which the two counts agree, if there is one.
        whole: dict[tuple[Placement | None, Hashable], list[ShapeChange]] = defaultdict(list)
        for change, manner in zip(changes, manners, strict=True):
            groups = [group for _, group in self._groups_around(change.shape) if counts[group, manner] == sizes[group]]
            whole[(groups[0], manner) if groups else (None, None)].append(change)

        # 3. Make the lines, in the order of their first changes.
        lines = []
        for (group, _), members in whole.items():
            parts = by_part(members)
            if group is None or (len(parts) == 1 and not _inlined_file(group)):
                lines += [Line(part_change(part), part, self._path_around(part[0].shape)) for part in parts]
            else:
                lines.append(_group_line(group, members))
        order = {id(change): number for number, change in enumerate(changes)}
        return sorted(lines, key=lambda line: order[id(line.shapes[0])])

    def _merged_alike(self, lines: list[Line]) -> list[Line]:
        """Give one line to the parts that have moved or stretched together, or have the same new colours or shading."""
        alike: dict[Hashable, list[Line]] = defaultdict(list)
        for line in lines:
            first = line.shapes[0]
            manners = {change.manner for change in line.shapes}
            can_share = first.verb not in ("added", "removed") and len(manners) == 1 and first.manner
            key = (first.verb, first.manner) if can_share else id(line)
            alike[key].append(line)
        return [_joint_line(group) for group in alike.values()]

    def _merged_by_group(self, lines: list[Line]) -> list[Line]:
        """Give one line to each named group that has too many, from the innermost groups outwards."""
        for depth in range(max(len(line.within) for line in lines), 0, -1):
            by_group: dict[Hashable, list[Line]] = defaultdict(list)
            for line in lines:
                by_group[line.within[:depth] if len(line.within) >= depth else id(line)].append(line)
            lines = []
            for group in by_group.values():
                if len(group) > MOST_IN_A_GROUP and len(group) > self._most_lines(group[0].within[:depth]):
                    lines.append(self._mixed_line(group, depth))
                else:
                    lines += group
        return lines

    def _most_lines(self, path: Path) -> int:
        """Return how many lines a group may have. One line for nearly the whole model would say too little."""
        shapes = self._shapes_by_path[self._comparison.new][path]
        is_most_of_the_model = 2 * len(shapes) > len(self._comparison.new_shapes)
        return MOST_OF_A_VERB if is_most_of_the_model else MOST_IN_A_GROUP

    def _mixed_line(self, lines: list[Line], depth: int) -> Line:
        """Return the line of a group whose parts have changed in several ways. `depth` is the length of its path."""
        path = lines[0].within[:depth]
        changes = _shapes_of(lines)
        old_shapes = self._shapes_by_path[self._comparison.old][path]
        new_shapes = self._shapes_by_path[self._comparison.new][path]
        size = _size_change(old_shapes, new_shapes)
        counts: Counter[Verb] = Counter(part[0].verb for part in by_part(changes))
        tally = joined(*(f"{plural(count, 'part')} {verb}" for verb, count in counts.most_common()))
        shape = max((change.shape for change in changes), key=lambda shape: shape.model is self._comparison.new)
        node = self._groups_around(shape)[depth - 1][1].node
        assert node
        verb: Verb = "resized" if size.startswith("from") else "changed"
        detail = f"{size}; {tally}" if size else tally
        return Line(Change(verb, "part", path[-1], detail, *shape.model.where(node)), changes, path[:-1])

    @cached_property
    def _shapes_by_path(self) -> dict[Model, dict[Path, list[Shape]]]:
        """All the shapes of each named group, in either world."""
        comparison = self._comparison
        found: dict[Model, dict[Path, list[Shape]]] = {
            comparison.old: defaultdict(list),
            comparison.new: defaultdict(list),
        }
        for shape in (*comparison.old_shapes, *comparison.new_shapes):
            path = self._path(shape)
            for depth in range(1, len(path) + 1):
                found[shape.model][path[:depth]].append(shape)
        return found

    def _merged_by_verb(self, lines: list[Line]) -> list[Line]:
        """Give one line to a verb that still has too many, as in a file that names no groups."""
        counts = Counter(line.change.change for line in lines)
        by_verb: dict[Hashable, list[Line]] = defaultdict(list)
        for line in lines:
            verb = line.change.change
            has_one_verb = all(change.verb == verb for change in line.shapes)
            key = verb if has_one_verb and counts[verb] > MOST_OF_A_VERB else id(line)
            by_verb[key].append(line)
        return [_joint_line(group) for group in by_verb.values()]


def _without_repeats(changes: list[Change]) -> list[Change]:
    """Give one line to a part that USE puts in several places, if it reads the same for them."""
    counts = Counter(replace(change, within=(), old_box=None, new_box=None) for change in changes)
    distinct = []
    for change, count in counts.items():
        places = f"in {count:,} places" if count > 1 else ""
        distinct.append(replace(change, detail=joined(change.detail, places)))
    return distinct


def _shapes_of(lines: list[Line]) -> list[ShapeChange]:
    changes = []
    for line in lines:
        changes += line.shapes
    return changes


def _common_path(paths: list[Path]) -> Path:
    common = paths[0]
    for path in paths:
        while path[: len(common)] != common:
            common = common[:-1]
    return common


def _groups_with_names(model: Model, placement: Placement) -> list[tuple[str, Placement]]:
    """Return the named groups down to a placement. An Inline with no name goes by that of its file."""
    groups = []
    for group in placement.path():
        if name := model.name_of(group.node) or _inlined_file(group):
            groups.append((name, group))
    return groups


def _inlined_file(group: Placement) -> str | None:
    content = group.node.inner if group.node else None
    return PurePath(content.roots[0].file.name).name if content and content.roots else None


def _group_line(group: Placement, changes: list[ShapeChange]) -> Line:
    model, node = changes[0].shape.model, group.node
    assert node
    *within, name = (name for name, _ in _groups_with_names(model, group))
    change = Change(changes[0].verb, "part", name, Description(changes, node).text(), *model.where(node))
    return Line(change, changes, tuple(within))


def _joint_line(lines: list[Line]) -> Line:
    """Return one line for several that have the same verb. It has the place of the first."""
    if len(lines) == 1:
        return lines[0]
    changes = _shapes_of(lines)
    within = _common_path([line.within for line in lines])
    names: list[str] = []
    for line in lines:
        names += line.names or [line.change.name]
    inside = f"in {within[-1]}" if within else ""
    detail = joined(Description(changes, None).text(), inside)
    return Line(replace(lines[0].change, name=names_text(names), detail=detail), changes, within, names)


def _merged_nodes(changes: list[Change]) -> Iterator[Change]:
    """Give one line to several nodes or routes with the same change, and to many whose changes differ in numbers."""
    similar: dict[Hashable, list[Change]] = defaultdict(list)
    for change in changes:
        similar[change.change, change.kind, NUMBERS.sub("", change.detail)].append(change)
    for group in similar.values():
        alike: dict[str, list[Change]] = defaultdict(list)
        for change in group:
            alike[change.detail].append(change)
        if len(alike) > MOST_OF_A_VERB:
            yield replace(_joint_change(group), detail=f"for the first of them, {group[0].detail}")
            continue
        for same in alike.values():
            yield from [_joint_change(same)] if len(same) > MOST_ALIKE else same


def _joint_change(changes: list[Change]) -> Change:
    return replace(changes[0], name=names_text([change.name for change in changes]))
