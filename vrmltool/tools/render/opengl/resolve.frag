// A pixel is the mean of its samples, over the sky. Drawn among the samples, a sky would cost four times as much.

uniform sampler2DMS samples;

#if SKY
// plan/sky.py fills these.
uniform samplerBuffer sky_table;
layout(std140) uniform Sky {
    mat3x4 rays;
    float lowest;
    float entries_per_elevation;
    float last_entry;
};
#endif

out vec4 result;

void main() {
    result = vec4(0);
    for (int index = 0; index < SAMPLES; index++) {
        result += texelFetch(samples, ivec2(gl_FragCoord.xy), index) / SAMPLES;
    }
#if SKY
    vec3 ray = vec4(gl_FragCoord.xy, 1, 0) * rays;
    float elevation = ray.y / (abs(ray.y) + length(ray.xz));
    float entry = clamp((elevation - lowest) * entries_per_elevation + 0.5, 0, last_entry);
    result += (1 - result.a) * texelFetch(sky_table, int(entry));
#endif
}
