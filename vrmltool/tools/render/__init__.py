"""Takes a `View` and gives pixels, and writes pixels to files. No other package uses OpenGL.

A picture follows the standard's lighting equation and depends on its view alone, so no VRML field is read here. No
display is needed. OpenGL is loaded when the first picture is drawn, and SetupError says what to install if it is
missing. Files are written through the project's one writing rule.

pictures.py has the `Renderer`, jobs.py and folders.py do what `vrml render` does, plan/ turns a view into arrays,
opengl/ draws those, and files/ encodes the results.
"""
