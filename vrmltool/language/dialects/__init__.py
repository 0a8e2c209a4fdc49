"""What turns each dialect into VRML97.

`draft` respells a tree of the 1996 draft, `x3d` restates a tree of X3D, `extensions` puts standard nodes in the place
of a browser's own, and `vrml1` translates a scene of VRML 1.0 nodes. The loader and `upgrade` both use them, so a world
is drawn as its upgrade would be. Whatever is approximated or lost gets a diagnostic.
"""
