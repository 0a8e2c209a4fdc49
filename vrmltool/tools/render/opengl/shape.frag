// The lighting equation of 4.14.4, in the camera's coordinates. The result is multiplied by its alpha.

in vec4 base;
#if LIT || FOGGED
in vec3 point;
#endif
#if LIT
in vec3 smooth_normal;  // at the middle of the pixel, which may lie off the triangle
centroid in vec3 inner_normal;  // somewhere on the triangle
flat in vec4 emissive;  // w is ambientIntensity
#endif
#if SHINY
flat in vec4 specular;  // w is the exponent
#endif
#if TEXTURED
in vec2 texture_point;
uniform sampler2D image;
#endif
#if WRITES_DEPTH
AT_SAMPLE in vec2 depth;  // z and w in clip coordinates
#endif

out vec4 result;

vec3 direction_of(vec3 vector) {
    return vector * inversesqrt(max(dot(vector, vector), 1e-36));
}

#if LIT
// Returns the diffuse and specular terms for a light of intensity 1 in the direction L.
vec3 reflected(vec3 diffuse, vec3 N, vec3 V, vec3 L) {
    vec3 given = diffuse * max(dot(N, L), 0);
#if SHINY
    given += specular.rgb * pow(max(dot(N, direction_of(L + V)), 1e-30), specular.w);
#endif
    return given;
}

#if LIGHT_CAPACITY
// plan/lights.py fills these.
struct Light {
    mat3x4 from_light;  // a point to its offset from the light, in the light's own coordinates
    vec4 position;  // w is 0 for a direction
    vec4 axis_cutoff;
    vec4 direct_beam;
    vec4 ambient_radius;
    vec4 attenuation;
};

layout(std140) uniform Lights {
    ivec4 light_count;
    Light lights[LIGHT_CAPACITY];
};

// `kind` is a constant: 1 for a DirectionalLight, 2 for a PointLight, and 3 for a SpotLight or a light of any kind.
vec3 contribution(int index, int kind, vec3 diffuse, vec3 N, vec3 V) {
    Light light = lights[index];
    vec3 L = kind == 1 ? light.position.xyz : direction_of(light.position.xyz - point * light.position.w);
    vec3 given = light.ambient_radius.rgb * diffuse * emissive.w + light.direct_beam.rgb * reflected(diffuse, N, V, L);
    if (kind == 1) return given;
    vec3 offset = vec4(point, 1) * light.from_light;
    float d = length(offset);
    given *= d <= light.ambient_radius.w ? 1 / max(dot(light.attenuation.xyz, vec3(1, d, d * d)), 1) : 0;
    if (kind == 2) return given;
    float angle = acos(clamp(dot(direction_of(offset), light.axis_cutoff.xyz), -1, 1));
    float cutoff = light.axis_cutoff.w;
    return given * clamp((cutoff - angle) / max(cutoff - light.direct_beam.w, 1e-9), 0, 1);
}
#endif

vec3 lit(vec3 diffuse) {
    vec3 plane = cross(direction_of(dFdx(point)), direction_of(dFdy(point)));
    // Extrapolated far outside a thin triangle, the normal grows longer than 1 and would give a stray bright pixel.
    vec3 given = dot(smooth_normal, smooth_normal) > 1.02 ? inner_normal : smooth_normal;
    vec3 N = direction_of(given == vec3(0) ? plane : gl_FrontFacing ? given : -given);
    vec3 V = orthographic > 0 ? vec3(0, 0, 1) : direction_of(-point);
    vec3 sum = emissive.rgb + headlight * reflected(diffuse, N, V, vec3(0, 0, 1));
#if LOOP_KIND
    for (int index = 0; index < light_count.x; index++) {
        sum += contribution(index, LOOP_KIND, diffuse, N, V);
    }
#elif LIGHT_CAPACITY
    // Written out, because Mesa's software renderer fetches a light anew for each pixel unless its index is a constant.
#define LIGHT(n) if (n < LIGHT_CAPACITY) sum += contribution(n % LIGHT_CAPACITY, (LIGHT_KINDS >> 2 * n) & 3, diffuse, N, V);
    LIGHT(0) LIGHT(1) LIGHT(2) LIGHT(3) LIGHT(4) LIGHT(5) LIGHT(6) LIGHT(7)
#endif
    return sum;
}
#endif

#if FOGGED
// Returns the fog interpolant of table 4.8. The distance is a fraction of the visibility range.
float fog_interpolant() {
    float d = length(vec4(point, 0) * to_fog);
    return d >= 1 ? 0 : exponential_fog > 0 ? exp(-d / (1 - d)) : 1 - d;
}
#endif

void main() {
#if WRITES_DEPTH
    // This does what the fixed stages do where they can be told that depth runs from 0 to 1, with glPolygonOffset.
    float exact = depth.x / depth.y;
    float slope = max(abs(dFdx(exact)), abs(dFdy(exact)));
    float z = exact - (FACES != 0 ? face_offset * (slope + exact * 1e-6) : 0.0);
    gl_FragDepth = z;
#elif PEEL
    float z = gl_FragCoord.z;
#endif
    vec4 colour = clamp(base, 0, 1);
#if TEXTURED
    vec4 texel = texture(image, texture_point);
    colour *= vec4(texel.rgb / max(texel.a, 1e-6), texel.a);  // stored premultiplied, so that holes leave no fringe
#endif
#if LIT
    colour.rgb = lit(colour.rgb);
#endif
#if FOGGED
    colour.rgb = mix(fog_colour.rgb, colour.rgb, fog_interpolant());
#endif
#if PEEL
    peel(z, colour.a);
#endif
#if ALPHA_TEST
    // The opaque texels of a partly transparent texture are drawn with the opaque shapes.
    if (colour.a < 0.998) discard;
    colour.a = 1;
#endif
    result = vec4(clamp(colour.rgb, 0, 1) * colour.a, colour.a);
}
