"""Measures a library: it takes a world or a folder, and gives a row for each world, even for one that is refused."""
