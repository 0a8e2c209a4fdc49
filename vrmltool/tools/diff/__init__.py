"""Takes two loaded worlds, and gives the changes from one to the other: in the model, not in the text.

Each world is brought to a form in which the equivalences of docs/diff.md have vanished: a list of drawn shapes in world
coordinates, and an outline of entries and links for everything else. Both forms are then paired item by item. Whatever
has no counterpart, or differs from it, is a change, so "no changes" means that the two forms are the same. A node is
compared field by field unless the outline has a rule which says that the shapes show all that it does.

| Step | Modules |
|---|---|
| The way in | differences, lost_text |
| One world | model, walk, events (ROUTE and IS), files (where URLs lead), values, shapes |
| Its outline | entries, fields, placing, outline |
| Which became which | entry_pairing, contexts, shape_pairing |
| How they differ | shape_differences, elements, part_changes, node_changes, prototypes |
| For people and programs | changes, descriptions, summary, picture |

The same two worlds always give the same list.
"""
