"""Compiles our shaders for each variant on first use. Software OpenGL runs both sides of a branch, so we avoid them."""

import ctypes
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from vrmltool.common.diagnostics import SetupError
from vrmltool.tools.render.opengl import gl
from vrmltool.tools.render.plan.states import ShaderVariant

STAGES = {"vert": gl.GL_VERTEX_SHADER, "geom": gl.GL_GEOMETRY_SHADER, "frag": gl.GL_FRAGMENT_SHADER}
# GLSL 3.30 cannot say where a uniform block or a sampler is bound, so that is done by name.
BLOCK_BINDINGS = {"Scene": 0, "Lights": 1, "Sky": 2, "Draw": 3, "Peel": 4}
TEXTURE_UNITS = {"sky_table": 1, "peeled_depths": 2, "layer_depths": 3, "layer_colours": 4}  # The others use 0.

Sources = dict[str, str]  # The text of each stage of a program, by the suffix of its file.


@cache
def program_for(variant: ShaderVariant, writes_depth: bool) -> int:
    version = 400 if writes_depth and gl.integer(gl.GL_MAJOR_VERSION) >= 4 else 330
    return linked(shape_sources(variant, version, gl.clip_control() is not None, writes_depth, gl.has_sample_mask()))


def shape_sources(
    variant: ShaderVariant, version: int, clip_control: bool, writes_depth: bool, sample_mask: bool
) -> Sources:
    driver = {"clip_control": clip_control, "writes_depth": writes_depth, "sample_mask": sample_mask}
    head = _head(version, variant._asdict() | driver)
    heads = {stage: head + _source("scene.glsl") for stage in STAGES if stage != "geom" or variant.lines}
    if variant.peel:
        extension = "#extension GL_ARB_sample_shading : require\n" if sample_mask else ""
        heads["frag"] = head + extension + _source("scene.glsl") + _source("peel.glsl")
    return {stage: head + _source(f"shape.{stage}") for stage, head in heads.items()}


def resolve_sources(samples: int, sky: bool, layers: bool) -> Sources:
    head = _head(330, {"samples": samples, "sky": sky, "layers": layers})
    return {stage: head + _source(f"resolve.{stage}") for stage in ("vert", "frag")}


def probe_sources() -> Sources:
    head = _head(330, {})
    return {"vert": head + _source("resolve.vert"), "frag": head + _source("probe.frag")}


def _head(version: int, defines: Mapping[str, int]) -> str:
    lines = (f"#define {name.upper()} {int(value)}\n" for name, value in defines.items())
    return f"#version {version} core\n" + "".join(lines)


def _source(name: str) -> str:
    return Path(__file__).with_name(name).read_text("ascii")


def linked(sources: Sources) -> int:
    """Compile and link a program, and return it. Raises SetupError."""
    program = int(gl.glCreateProgram())
    shaders = []
    for stage, text in sources.items():
        shader = gl.glCreateShader(STAGES[stage])
        shaders.append(shader)
        gl.glShaderSource(shader, 1, ctypes.pointer(_characters(text)), None)
        gl.glCompileShader(shader)
        gl.glAttachShader(program, shader)
    gl.glLinkProgram(program)
    status = np.zeros(1, np.int32)
    gl.glGetProgramiv(program, gl.GL_LINK_STATUS, status)
    if not status[0]:
        logs = [_log(gl.glGetShaderInfoLog, shader) for shader in shaders]
        logs.append(_log(gl.glGetProgramInfoLog, program))
        messages = [log for log in logs if log]
        raise SetupError("\n".join(["this machine's OpenGL driver did not accept the shaders", *messages]))
    for block, binding in BLOCK_BINDINGS.items():
        index = gl.glGetUniformBlockIndex(program, _characters(block))
        if index != gl.GL_INVALID_INDEX:
            gl.glUniformBlockBinding(program, index, binding)
    gl.glUseProgram(program)
    for sampler, unit in TEXTURE_UNITS.items():
        gl.glUniform1i(gl.glGetUniformLocation(program, _characters(sampler)), unit)
    return program


def _characters(text: str) -> Any:
    return ctypes.cast(ctypes.c_char_p(text.encode()), ctypes.POINTER(ctypes.c_char))


def _log(read: Callable[..., None], name: int) -> str:
    """Return what the driver has to say about a shader or a program."""
    text = ctypes.create_string_buffer(1000)
    read(name, len(text), None, text)
    return text.value.decode(errors="replace").strip()
