"""Lists how two outlines differ: in their entries, in where those and the shapes stand, and in their links."""

from collections import defaultdict
from collections.abc import Hashable, Iterator

import numpy as np

from vrmltool.common.maths import Floats, inverse
from vrmltool.language.scene import Node, Prototype
from vrmltool.language.schema import Trait
from vrmltool.runtime.simulation.output.tracing import spelt
from vrmltool.tools.diff.changes import Change, Verb, joined, names_text, numbers_text, phrases_text
from vrmltool.tools.diff.contexts import Contexts
from vrmltool.tools.diff.descriptions import turn_text
from vrmltool.tools.diff.entries import UNKNOWN_FIELDS, Context, Entry, Link
from vrmltool.tools.diff.entry_pairing import EntryPairing
from vrmltool.tools.diff.model import Model
from vrmltool.tools.diff.outline import Outline
from vrmltool.tools.diff.part_changes import ShapeChange
from vrmltool.tools.diff.placing import place_tolerance
from vrmltool.tools.diff.shapes import Shape
from vrmltool.tools.diff.values import TOLERANCE, differences


class OutlineChanges:
    """Collects a phrase for each difference of each pair of entries, and gives one Change for the pair.

    Some differences only echo another change, as when a sensor moves with the group that holds it. Those are kept
    apart, and are reported only if that other change is not there to explain them.
    """

    def __init__(self, old: Outline, new: Outline) -> None:
        self._old, self._new = old, new
        pairing = EntryPairing(old, new)
        self._partners = pairing.partners
        self.contexts = Contexts(pairing.number_pairs())
        self._phrases: dict[Entry, list[str]] = defaultdict(list)  # These two go by the new entry of a pair.
        self._echoes: dict[Entry, list[str]] = defaultdict(list)
        self._members: dict[tuple[Entry, str], list[str]] = defaultdict(list)  # Names, by the words before them.
        self._old_of: dict[Node, Node] = {}  # The old counterpart of each new node.
        self._entry_of: dict[Node, Entry] = {}  # For a paired node of either world, the new entry of its first pair.

    def changes(self, shape_pairs: list[tuple[Shape, Shape]], shape_changes: list[ShapeChange]) -> list[Change]:
        """Return the changes. The shapes have been paired, and their own changes are reported elsewhere."""
        # 1. Compare each pair of entries.
        changed_shapes = {change.shape.draw.shape for change in shape_changes}
        for new in self._new.entries:
            old = self._partners.get(new)
            if old:
                self._compare_values(old, new, is_echo=new.node in changed_shapes)
                self._compare_frames(old, new)
                self._compare_places(old, new)
                self._match_nodes(old, new)
        self._compare_bound_nodes()

        # 2. Compare where each pair of shapes stands.
        hidden_parts = []
        for old_shape, new_shape in shape_pairs:
            if old_shape.context_key != new_shape.context_key:
                self._compare_contexts(old_shape.context, new_shape.context, new_shape.label)
            if _is_switched(old_shape.context, new_shape.context) and old_shape.is_shown == new_shape.is_shown:
                hidden_parts.append(_switched_part(new_shape))
        for (entry, words), names in self._members.items():
            self._phrases[entry].append(f"{words} {names_text(list(dict.fromkeys(names)))}")

        # 3. Compare the links, and list what has no counterpart.
        routes = self._compare_links()
        unpaired = list(self._unpaired(passive=False))
        changes = [*hidden_parts, *self._changed(self._phrases), *unpaired, *routes]

        # 4. Add the echoes that nothing explains.
        if not (routes or unpaired or any(change.verb in ("added", "removed") for change in shape_changes)):
            changes += self._unpaired(passive=True)
        if not (changes or shape_changes):
            changes += self._changed(self._echoes)
        return changes

    def _changed(self, phrases_by_entry: dict[Entry, list[str]]) -> Iterator[Change]:
        for entry in self._new.entries:
            if phrases := phrases_by_entry.get(entry):
                yield _change("changed", entry, self._new.model, phrases_text(phrases))

    def _unpaired(self, *, passive: bool) -> Iterator[Change]:
        sides: tuple[tuple[Verb, Outline], ...] = (("removed", self._old), ("added", self._new))
        for verb, outline in sides:
            for entry in outline.entries:
                # A PROTO instance that comes or goes mostly shows in the nodes of its body.
                is_passive = entry.is_passive or entry.node.inner is not None
                if entry in self._partners or is_passive != passive:
                    continue
                if entry.type_name == UNKNOWN_FIELDS:
                    yield _change("changed", entry, outline.model, f"{UNKNOWN_FIELDS} {verb}")
                elif entry.is_passive:
                    yield _change("changed", entry, outline.model, _reach_text(verb))
                else:
                    yield _change(verb, entry, outline.model, _description(entry))

    # One pair of entries.

    def _compare_values(self, old: Entry, new: Entry, *, is_echo: bool) -> None:
        phrases = differences(old.values, new.values)
        self._phrases[new] += phrases.values()
        shared = [name for name in old.inner_values if name in new.inner_values and name not in phrases]
        old_inner = {name: old.inner_values[name] for name in shared}
        new_inner = {name: new.inner_values[name] for name in shared}
        phrases_by_entry = self._echoes if is_echo else self._phrases
        phrases_by_entry[new] += differences(old_inner, new_inner).values()

    def _compare_frames(self, old: Entry, new: Entry) -> None:
        if old.frame is None or new.frame is None:
            return  # If only one has a frame, then a link or a value that gives it one has changed.
        model = self._new.model
        before, after = old.frame, new.frame
        if Trait.BINDABLE in new.node.kind.traits and new.kind == "node":
            # A Background is infinitely far away and Fog is everywhere, so their origins do not count.
            before = before.copy()
            before[:3, 3] = after[:3, 3]
        if _are_same_frames(before, after, model):
            return
        # The change is an echo if the values in world coordinates show it, or if the parent carried the node along.
        is_echo = bool(self._phrases[new]) and new.kind != "node"
        parent = new.context.parent if new.context else None
        old_parent = self._partners.get(parent) if parent else None
        if parent and old_parent and parent.children_frame is not None and old_parent.children_frame is not None:
            carried = parent.children_frame @ inverse(old_parent.children_frame) @ before
            is_echo = is_echo or _are_same_frames(carried, after, model)
        phrases_by_entry = self._echoes if is_echo else self._phrases
        phrases_by_entry[new].append(_motion_text(before, after, model))

    def _compare_places(self, old: Entry, new: Entry) -> None:
        if (old.context is None) != (new.context is None):
            self._phrases[new].append(f"it is {'now' if new.context else 'no longer'} in the scene")
        elif old.context and new.context:
            if self.contexts.key(old.context) != self.contexts.key(new.context):
                self._compare_contexts(old.context, new.context, self._new.model.label(new.node))
            if _is_switched(old.context, new.context):
                self._phrases[new].append(_switched_text(new.context))

    def _match_nodes(self, old: Entry, new: Entry) -> None:
        """Note which old node has become which new one. A node that events reach must be shared by the same places."""
        first_old = self._old_of.setdefault(new.node, old.node)
        first_new = self._entry_of.setdefault(old.node, new).node
        self._entry_of.setdefault(new.node, new)
        if first_old is not old.node and new.node in self._new.model.events.live:
            self._phrases[new].append("it now also stands where another node stood")
        if first_new is not new.node and old.node in self._old.model.events.live:
            self._phrases[new].append(f"it is no longer the same node as {self._new.model.label(first_new)}")

    def _compare_bound_nodes(self) -> None:
        for old, new in zip(self._old.model.bound, self._new.model.bound, strict=True):
            if new in self._old_of and new and self._old_of[new] is not old:
                instead = f", in place of {self._old.model.label(old)}" if old else ""
                self._phrases[self._entry_of[new]].append(f"it now comes first and is bound at load{instead}")
            elif old in self._entry_of and old and self._entry_of[old].node is not new:
                self._phrases[self._entry_of[old]].append("it is no longer bound at load")

    # Where an entry or a shape stands.

    def _compare_contexts(self, old: Context, new: Context, name: str) -> None:
        """Note, for each group, sensor and light, that it has gained or lost the thing with this name."""
        old_groups = {self._partners[group]: position for group, position in self.contexts.groups_around(old)}
        new_groups = dict(self.contexts.groups_around(new))
        old_actors = [self._partners[entry] for entry in self.contexts.acting_on(old)]
        new_actors = self.contexts.acting_on(new)
        found: list[tuple[Entry, str]] = []
        for group, position in new_groups.items():
            if group not in old_groups:
                found.append((group, "it now holds"))
            elif position != old_groups[group]:
                found.append((group, f"its {group.node.kind.children_field}[{position}] now holds"))
        found += [(group, "it no longer holds") for group in old_groups if group not in new_groups]
        gained, lost = set(new_actors) - set(old_actors), set(old_actors) - set(new_actors)
        found += [(entry, "it now applies to") for entry in new_actors if entry in gained]
        found += [(entry, "it no longer applies to") for entry in old_actors if entry in lost]
        if not found:
            sensors = [entry for entry in new_actors if entry.kind == "node"]
            found = [(entry, "it is nested in another order around") for entry in sensors or new_groups]
        for key in found:
            self._members[key].append(name)

    # The links.

    def _compare_links(self) -> list[Change]:
        """Note the fields that hold other nodes, and return the changes of routes."""

        def key(link: Link) -> Hashable:
            source = self._old_of.get(link.source, link.source)
            target = self._old_of.get(link.target, link.target)
            return source, link.source_field, target, link.target_field

        routes: dict[Hashable, Change] = {}
        sides: tuple[tuple[Verb, Outline, Outline], ...] = (
            ("removed", self._old, self._new),
            ("added", self._new, self._old),
        )
        for verb, outline, other in sides:
            other_keys = set(map(key, other.links))
            for link in outline.links:
                if key(link) in other_keys:
                    continue
                if link.route:  # All the instances of a PROTO have its routes, which count once.
                    routes.setdefault((verb, link.route.place), _route_change(verb, link, outline.model))
                else:
                    self._note_other_link(link)
        return _with_rejoined(list(routes.values()))

    def _note_other_link(self, link: Link) -> None:
        """Note a link that only one world has, and that is not a ROUTE."""
        if link.target_field is None:
            holder, phrase = link.source, f"another node in its {link.source_field.partition('[')[0]}"
        elif isinstance(link.source.kind, Prototype) and link.source.inner:
            holder, phrase = link.source, f"IS joins its {link.source_field} to other fields"
        else:
            holder, phrase = link.target, f"IS joins its {link.target_field} to other fields"
        if holder in self._entry_of:  # Otherwise the holder itself is reported.
            self._phrases[self._entry_of[holder]].append(phrase)


def _change(verb: Verb, entry: Entry, model: Model, detail: str) -> Change:
    return Change(verb, entry.kind, model.label(entry.node), detail, *model.where(entry.node))


def _description(entry: Entry) -> str:
    description = entry.values.get("description")
    return spelt(description.value, str) if description and description.value else ""


def _reach_text(verb: Verb) -> str:
    return "events can now reach it" if verb == "added" else "events can no longer reach it"


def _is_switched(old: Context, new: Context) -> bool:
    return old.is_switched_off != new.is_switched_off


def _switched_text(context: Context) -> str:
    return f"it is {'now' if context.is_switched_off else 'no longer'} in a choice that is never shown"


def _switched_part(shape: Shape) -> Change:
    """Return the change of a shape that a Switch has come to show or hide, in a level that is not shown at load."""
    verb: Verb = "removed" if shape.context.is_switched_off else "added"
    return Change(verb, "part", shape.label, _switched_text(shape.context), *shape.model.where(shape.part.node))


def _are_same_frames(old: Floats, new: Floats, model: Model) -> bool:
    if np.array_equal(old, new, equal_nan=True):
        return True
    has_same_axes = np.abs(old[:3, :3] - new[:3, :3]).max() <= TOLERANCE * np.abs(new[:3, :3]).max()
    return bool(has_same_axes and np.abs(old[:3, 3] - new[:3, 3]).max() <= place_tolerance(model, new[:3, 3]))


def _motion_text(old: Floats, new: Floats, model: Model) -> str:
    """Describe how the coordinate system around a node has changed."""
    options = model.request.parts
    shift, noise = new[:3, 3] - old[:3, 3], place_tolerance(model, new[:3, 3])
    moved = ""
    if np.abs(shift).max() > noise:
        lengths = numbers_text(shift * options.scale, noise=noise * options.scale / 10)
        moved = f"moved by {lengths}{' mm' if options.unit else ''}"
    turned = turn_text((new @ inverse(old))[:3, :3], otherwise="scaled")
    return f"its coordinate system is {joined(moved, turned) or 'another'}"


def _route_change(verb: Verb, link: Link, model: Model) -> Change:
    route = link.route
    assert route
    name = f"{model.label(route.source)}.{route.source_field} TO {model.label(route.target)}.{route.target_field}"
    location = route.place.locate()
    return Change(verb, "route", name, "", location.file, location.line)


def _with_rejoined(changes: list[Change]) -> list[Change]:
    """Make one change of a ROUTE that is written as it was, but whose events come from or go to another field."""
    removed = {change.name for change in changes if change.change == "removed"}
    added = {change.name for change in changes if change.change == "added"}
    merged = []
    for change in changes:
        if change.name not in removed or change.name not in added:
            merged.append(change)
        elif change.change == "added":
            detail = "it now joins other nodes or fields"
            merged.append(Change("changed", "route", change.name, detail, change.file, change.line))
    return merged
