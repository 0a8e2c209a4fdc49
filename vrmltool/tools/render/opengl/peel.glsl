// Confines a transparent fragment to the samples at which it belongs to a layer. opengl/peeling.py has the method.
// PEEL is 1 in the pass that finds a layer's depths, and 2 in the pass that blends its colours.

uniform sampler2DMS peeled_depths;  // of the last layer that is finished
#if PEEL == 2
uniform sampler2DMS layer_depths;  // of the layer that is being blended
#endif

layout(std140) uniform Peel {
    vec4 sample_x;  // the four samples' offsets from the middle of the pixel
    vec4 sample_y;
    int drawn_samples;  // a bit for each sample that this pass draws
};

vec4 at_samples(sampler2DMS depths) {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    return vec4(texelFetch(depths, pixel, 0).r, texelFetch(depths, pixel, 1).r,
                texelFetch(depths, pixel, 2).r, texelFetch(depths, pixel, 3).r);
}

// `z` is the fragment's depth, which is reversed: the greater is the nearer.
void peel(float z, float alpha) {
    vec2 slope = vec2(dFdx(z), dFdy(z));
#if WRITES_DEPTH
    vec4 depths = vec4(z);  // A depth that the shader writes holds for all the samples that it shades.
#else
    vec4 depths = z + slope.x * sample_x + slope.y * sample_y;
#endif
    // A layer is thick enough to hold coplanar faces, whatever rounding has done to their depths and their corners.
    depths += 1e-6 * abs(depths) + (abs(slope.x) + abs(slope.y)) / 512;
    if (orthographic > 0 || CLIP_CONTROL + WRITES_DEPTH == 0) depths += 2e-7;
    ivec4 kept = ivec4(lessThan(depths, at_samples(peeled_depths)));
#if PEEL == 2
    kept *= ivec4(greaterThanEqual(depths, at_samples(layer_depths)));
#endif
    int mask = drawn_samples & (kept.x | kept.y << 1 | kept.z << 2 | kept.w << 3);
    if (alpha < 0.002) mask = 0;  // A hole in a texture does not use up a layer.
#if SAMPLE_MASK
    gl_SampleMask[0] = mask;  // In software, a discard as well would make the pass a fifth slower.
#else
    if (mask == 0) discard;
#endif
}
