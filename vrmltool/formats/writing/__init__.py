"""What the writers of glTF, OBJ, PLY, STL, 3MF and URDF share.

A writer gets an `ExportJob` and reads only what the snapshot has resolved, except that URDF needs the fields of Joints
and Segments. Whatever a format cannot hold is reported once. The same world and options give the same bytes.
"""
