// Widens a line to a rectangle. A core profile need not draw lines wider than a pixel, and macOS does not.

layout(lines) in;
layout(triangle_strip, max_vertices = 4) out;

in vec4 end_base[];
out vec4 base;
#if FOGGED
in vec3 end_point[];
out vec3 point;
#endif
#if WRITES_DEPTH
AT_SAMPLE in vec2 end_depth[];
AT_SAMPLE out vec2 depth;
#endif

// Emits the two corners at the place that is `share` of the way along the line.
void emit_end(float share, vec2 offset) {
    vec4 middle = share == 1.0 ? gl_in[1].gl_Position : mix(gl_in[0].gl_Position, gl_in[1].gl_Position, share);
    for (int side = -1; side <= 1; side += 2) {
        gl_Position = middle + vec4(side * offset * middle.w, 0, 0);
        base = mix(end_base[0], end_base[1], share);
#if FOGGED
        point = mix(end_point[0], end_point[1], share);
#endif
#if WRITES_DEPTH
        depth = mix(end_depth[0], end_depth[1], share);
#endif
        EmitVertex();
    }
}

void main() {
    vec4 first = gl_in[0].gl_Position, last = gl_in[1].gl_Position;
    // What lies before the near plane is cut off first, because behind the camera it has no place in the picture.
    float first_inside = first.w - first.z, last_inside = last.w - last.z;
    if (first_inside < 0.0 && last_inside < 0.0) return;
    float start = first_inside < 0.0 ? first_inside / (first_inside - last_inside) : 0.0;
    float stop = last_inside < 0.0 ? first_inside / (first_inside - last_inside) : 1.0;
    vec2 along = (last.xy * first.w - first.xy * last.w) / half_line_width;
    float longest = max(abs(along.x), abs(along.y));
    if (longest == 0.0) return;
    vec2 offset = normalize(vec2(-along.y, along.x) / longest) * half_line_width;
    emit_end(start, offset);
    emit_end(stop, offset);
}
