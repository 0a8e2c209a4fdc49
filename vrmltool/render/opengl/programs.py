"""Our shaders, compiled for each variant on first use. Software OpenGL runs both sides of a branch, so few are left."""

import ctypes
from functools import cache
from pathlib import Path

import numpy as np

from vrmltool.render.opengl import gl
from vrmltool.render.opengl.context import NoOpenGL
from vrmltool.render.plan.looks import Variant


@cache
def program_for(variant: Variant) -> int:
    switches = (f"#define {name.upper()} {int(value)}\n" for name, value in variant._asdict().items())
    head = "#version 450 core\n" + "".join(switches)
    program = int(gl.glCreateProgram())
    for kind, name in ((gl.GL_VERTEX_SHADER, "shape.vert"), (gl.GL_FRAGMENT_SHADER, "shape.frag")):
        text = head + "".join(Path(__file__).with_name(each).read_text("ascii") for each in ("scene.glsl", name))
        shader = gl.glCreateShader(kind)
        source = ctypes.cast(ctypes.c_char_p(text.encode()), ctypes.POINTER(ctypes.c_char))
        gl.glShaderSource(shader, 1, ctypes.pointer(source), None)
        gl.glCompileShader(shader)
        gl.glAttachShader(program, shader)
    gl.glLinkProgram(program)
    linked = np.zeros(1, np.int32)
    gl.glGetProgramiv(program, gl.GL_LINK_STATUS, linked)
    if not linked[0]:
        raise NoOpenGL("this machine's OpenGL driver did not accept the shaders; MESA_GLSL=errors shows why")
    return program
