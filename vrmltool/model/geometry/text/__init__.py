"""Turns a Text node into flat triangles, with fonts that come with the package and so are the same everywhere."""
