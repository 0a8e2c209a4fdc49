"""Writes a robot of OpenHRP or Choreonoid as URDF, with STL meshes in a folder beside it.

`links` divides the drawn scene among the Joints. `joints`, `inertia` and `meshes` each work out one side of a link, in
metres and in its own frame, and `writer` joins them. With every joint at 0, each shape is where the world draws it.
"""
