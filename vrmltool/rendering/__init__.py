"""A view to pixels, and pixels to files. OpenGL is loaded when the first picture is drawn.

pictures.py has `picture_of(simulation)`, and jobs.py what `vrml render` does.
"""
