// A pixel is the mean of its samples. glBlitFramebuffer does the same, but Mesa compiles that anew in each process.

layout(binding = 0) uniform sampler2DMS samples;

out vec4 result;

void main() {
    result = vec4(0);
    for (int index = 0; index < SAMPLES; index++) {
        result += texelFetch(samples, ivec2(gl_FragCoord.xy), index) / SAMPLES;
    }
}
