"""An X3D tree, of any version from 3.0 to 4.1, becomes a VRML97 tree.

`translation.translate_x3d` changes the tree in place, and keeps the offsets of its items. It deals with what X3D has
changed in VRML97's own nodes and statements, and leaves most of X3D's new nodes to `extensions`, which runs next.
Whatever is approximated or lost is reported.
"""
