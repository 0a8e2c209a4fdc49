"""A world as data: `loading` joins its files, `geometry` makes its meshes, and `snapshot` gives one moment of it."""
