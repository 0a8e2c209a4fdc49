"""What blaxxun Contact, Cortona, H-Anim and X3D added to VRML97 becomes plain VRML97.

`translation.translate_extensions` changes a syntax tree in place. Each known extension is rewritten as a standard node
(`rewrites`, `geometry`) or gets a PROTO from `library.wrl` (`stand_ins`).

The loader and `upgrade` both call it, so what we draw is what another browser gets. A world's own definition of a name
always wins, and every approximation is reported.
"""
