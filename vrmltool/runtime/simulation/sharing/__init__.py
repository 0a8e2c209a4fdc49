"""Several visitors in one world, each with a simulation of their own, joined by a room (`vrmltool/runtime/room.py`).

`offline.py` runs the simulations on one clock and carries the messages. `presence.py` is one simulation's end of that,
with `zone.py` for blaxxun's shared events and `fields.py` for the fields of `--share`. `avatars.py` is what the others
see. The browser has the same parts in `web/frame/`, and docs/multi-user.md states the rules that both follow.
"""
