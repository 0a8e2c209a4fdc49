package vrml;

import static vrml.ApiAdapter.INSTANCE;
import static vrmltool.Channel.ask;

import java.util.Arrays;
import java.util.List;
import vrmltool.Slot;

/** In the draft its methods are static. Only loadURL is known from the draft; the rest follow VRML97. */
public class Browser {
    private Browser() {}

    /** The URL is traced, and not followed. */
    public static void loadURL(String... url) { ask("load_url", Arrays.asList(url), List.of()); }

    public static String getName() { return (String) ask("about", "name"); }
    public static String getVersion() { return (String) ask("about", "version"); }
    public static String getWorldURL() { return (String) ask("about", "url"); }
    public static float getCurrentSpeed() { return ((Double) ask("about", "speed")).floatValue(); }
    public static float getCurrentFrameRate() { return ((Double) ask("about", "frameRate")).floatValue(); }

    public static Node[] createVrmlFromString(String text) {
        Slot nodes = INSTANCE.create(text);
        return Slot.fill(new Node[nodes.size()], nodes.all());
    }

    public static void addRoute(Node from, String eventOut, Node to, String eventIn) {
        ask("add_route", INSTANCE.number(from), eventOut, INSTANCE.number(to), eventIn);
    }

    public static void deleteRoute(Node from, String eventOut, Node to, String eventIn) {
        ask("delete_route", INSTANCE.number(from), eventOut, INSTANCE.number(to), eventIn);
    }
}
