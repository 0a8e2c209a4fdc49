// A pixel is the mean of its samples, over the sky. Drawn among the samples, a sky would cost four times as much.

uniform sampler2DMS samples;
#if LAYERS
uniform sampler2DMS layer_colours;  // the peeled layers of transparent shapes, which lie in front of the samples
#endif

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
        vec4 colour = texelFetch(samples, ivec2(gl_FragCoord.xy), index);
#if LAYERS
        vec4 in_front = texelFetch(layer_colours, ivec2(gl_FragCoord.xy), index);
        colour = in_front + (1 - in_front.a) * colour;
#endif
        result += colour / SAMPLES;
    }
#if SKY
    vec3 ray = vec4(gl_FragCoord.xy, 1, 0) * rays;
    float elevation = ray.y / (abs(ray.y) + length(ray.xz));
    float entry = clamp((elevation - lowest) * entries_per_elevation + 0.5, 0, last_entry);
    result += (1 - result.a) * texelFetch(sky_table, int(entry));
#endif
}
