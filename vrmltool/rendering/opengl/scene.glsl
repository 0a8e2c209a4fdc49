// What is the same for every shape in a picture. plan/plan.py fills it.

layout(std140, row_major, binding = 0) uniform Scene {
    mat4 projection;
    layout(column_major) mat3x4 to_fog;
    vec4 fog_colour;
    float exponential_fog;
    float headlight;
    float orthographic;
};
