import { X3D } from "../x3d.js";

/**
 * Change a piece of GLSL that X_ITE's shaders include.
 * @param {string} name
 * @param {(source: string) => string} change
 */
export function changeInclude(name, change) {
  const original = X3D.ShaderRegistry.includes[2][name];
  X3D.ShaderRegistry.addInclude(name, () => change(original()));
}

/** The location of a uniform that we have added to a shader. */
export function uniformOf(gl, shader, name) {
  shader.ownUniforms ??= new Map();
  if (!shader.ownUniforms.has(name)) shader.ownUniforms.set(name, gl.getUniformLocation(shader.getProgram(), name));
  return shader.ownUniforms.get(name);
}
