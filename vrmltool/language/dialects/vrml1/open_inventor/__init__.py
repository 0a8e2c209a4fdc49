"""The restatement of an Open Inventor scene in VRML 1.0 nodes, which the translator then takes to VRML97.

`walk.InventorWalk` follows Inventor's traversal state through the graph. Each shape comes out as a Separator with all
the properties that it is drawn with, so no property node stands anywhere else. Where the standards of the two differ,
Coin3D decides. A node of a type that the package does not know stays in its place.
"""
