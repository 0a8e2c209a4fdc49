"""A scene as seen at one moment, with no OpenGL: the camera, draws, lights, bounds and picking."""
