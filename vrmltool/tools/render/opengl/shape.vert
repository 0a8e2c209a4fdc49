// Takes a vertex to the camera's coordinates, and hands on its shape's colours.

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;  // zero for a mesh whose faces are flat
layout(location = 2) in vec3 colour;
layout(location = 3) in vec2 tex_coord;

// plan/plan.py fills one of these for each draw.
layout(std140) uniform Draw {
    mat3x4 to_eye;  // these matrices come row by row, so vectors stand to their left
    mat3x4 normal_to_eye;  // Its fourth number is the bias of plan/depth_bias.py.
    vec4 diffuse_alpha;
    vec4 specular_exponent;
    vec4 emissive_ambient;
    mat2x4 to_texture;
};

#if LINES
// The ends of a line go to shape.geom first.
#define base end_base
#define point end_point
#define depth end_depth
#endif

out vec4 base;
#if LIT || FOGGED
out vec3 point;
#endif
#if LIT
out vec3 smooth_normal;
centroid out vec3 inner_normal;
flat out vec4 emissive;
#endif
#if SHINY
flat out vec4 specular;
#endif
#if TEXTURED
out vec2 texture_point;
#endif
#if WRITES_DEPTH
AT_SAMPLE out vec2 depth;
#endif

invariant gl_Position;

void main() {
    vec3 seen = vec4(position, 1) * to_eye;
    gl_Position = projection * vec4(seen, 1);
    // The bias moves the depth back by that fraction of the distance.
    gl_Position.z -= normal_to_eye[0].w * (orthographic > 0 ? -projection[2][2] * seen.z : projection[3][2]);
#if WRITES_DEPTH
    depth = gl_Position.zw;
#endif
#if !CLIP_CONTROL
    gl_Position.z = 2.0 * gl_Position.z - gl_Position.w;  // OpenGL's own depth runs from -1 to 1.
#endif
    base = diffuse_alpha * vec4(colour, 1);
#if LIT || FOGGED
    point = seen;
#endif
#if LIT
    vec3 turned = vec4(normal, 0) * normal_to_eye;
    smooth_normal = turned * inversesqrt(max(dot(turned, turned), 1e-36));
    inner_normal = smooth_normal;
    emissive = emissive_ambient;
#endif
#if SHINY
    specular = specular_exponent;
#endif
#if TEXTURED
    texture_point = vec4(tex_coord, 1, 0) * to_texture;
#endif
}
