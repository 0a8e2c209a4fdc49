"""What the writers of glTF, OBJ, PLY, STL and 3MF share.

A writer gets an `ExportJob` and reads only what the snapshot has resolved, never a VRML field. Whatever a format cannot
hold is reported once. The same world and options give the same bytes.
"""
