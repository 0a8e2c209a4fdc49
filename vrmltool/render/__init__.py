"""A view to pixels, and pixels to files."""
