"""What the readers of STL, PLY, OBJ and glTF share. Each gives the same plain model (model.py).

A reader accounts for its whole input: what it does not use, it reports. A mesh file is as untrusted as a world, so
readers get every byte through `MeshInput`, which keeps to the root and to the limits.
"""
