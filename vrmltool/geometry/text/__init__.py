"""Text as flat triangles, from fonts that are installed with the package."""
