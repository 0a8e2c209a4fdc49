// From GLSL 4.00, a shader that writes depth can do so for each sample, as the fixed stages do.
#if __VERSION__ >= 400
#define AT_SAMPLE sample
#else
#define AT_SAMPLE
#endif

// What is the same for every shape in a picture. plan/plan.py fills it.

layout(std140, row_major) uniform Scene {
    mat4 projection;
    layout(column_major) mat3x4 to_fog;
    vec4 fog_colour;
    float exponential_fog;
    float headlight;
    float orthographic;
    float face_offset;  // in pixels, or 0 if no line or point can lie on a face
    vec2 half_line_width;  // in clip coordinates, across and up the picture
};
