package vrml;

import vrmltool.Slot;

/** Sony's view of a Shape node: `(Shape) field.getValue()`. Setting a value adds the nodes that hold it. */
public class Shape extends SceneNode {
    public static final int DIFFUSE = 0, EMISSIVE = 1, SPECULAR = 2;
    public static final int diffuse = DIFFUSE, emissive = EMISSIVE, specular = SPECULAR;

    private static final String[] COLOURS = {"diffuseColor", "emissiveColor", "specularColor"};
    private static SceneNode defaultMaterial;

    private float textureFraction;

    Shape() {}

    private static SceneNode made(String type) {
        return ApiAdapter.INSTANCE.create(type + " {}").part(0);
    }

    private static SceneNode needed(SceneNode parent, String field, String type) {
        if (parent.slot(field).part(0) == null) parent.slot(field).set(made(type));
        return parent.slot(field).part(0);
    }

    private SceneNode appearancePart(String field) {
        SceneNode appearance = slot("appearance").part(0);
        return appearance == null ? null : appearance.slot(field).part(0);
    }

    private Slot toRead(String name) {
        SceneNode material = appearancePart("material");
        if (material == null && defaultMaterial == null) defaultMaterial = made("Material");
        return (material == null ? defaultMaterial : material).slot(name);
    }

    private Slot toSet(String name) {
        return needed(needed(this, "appearance", "Appearance"), "material", "Material").slot(name);
    }

    public float[] getColor(int which) { return Slot.fill(new float[3], toRead(COLOURS[which]).all()); }
    public float getAmbientIntensity() { return toRead("ambientIntensity").part(0); }
    public float getShininess() { return toRead("shininess").part(0); }
    public float getTransparency() { return toRead("transparency").part(0); }

    public void setColor(int which, float[] color) { toSet(COLOURS[which]).setFrom(color, 3); }
    public void setAmbientIntensity(float intensity) { toSet("ambientIntensity").set(intensity); }
    public void setShininess(float shininess) { toSet("shininess").set(shininess); }
    public void setTransparency(float transparency) { toSet("transparency").set(transparency); }

    /** Null if there is no texture, or a PixelTexture. */
    private Slot textureUrl() {
        SceneNode texture = appearancePart("texture");
        return texture == null ? null : ApiAdapter.INSTANCE.find(texture, "url", "out");
    }

    public String[] getTextureFilename() {
        Slot url = textureUrl();
        return url == null ? new String[0] : Slot.fill(new String[url.size()], url.all());
    }

    public void setTextureFilename(String[] filename) {
        if (textureUrl() == null) needed(this, "appearance", "Appearance").slot("texture").set(made("ImageTexture"));
        textureUrl().setFrom(filename, filename.length);
    }

    // No VRML97 texture has a fraction, so this one is only remembered.
    public float getTextureFraction() { return textureFraction; }
    public void setTextureFraction(float fraction) { textureFraction = fraction; }

    /** The proposal prints the setter under this name. */
    public float getTextureFraction(float fraction) { return textureFraction = fraction; }
}
