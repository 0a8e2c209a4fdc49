package vrml;

import static vrml.ApiAdapter.INSTANCE;
import static vrmltool.Channel.ask;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import vrmltool.Slot;

public class Browser {
    static final Browser ONLY = new Browser();

    private Browser() {}

    public String toString() { return getName() + " " + getVersion(); }
    public String getName() { return (String) ask("about", "name"); }
    public String getVersion() { return (String) ask("about", "version"); }
    public float getCurrentSpeed() { return ((Double) ask("about", "speed")).floatValue(); }
    public float getCurrentFrameRate() { return ((Double) ask("about", "frameRate")).floatValue(); }
    public String getWorldURL() { return (String) ask("about", "url"); }
    public void setDescription(String description) { ask("describe", description); }

    public void replaceWorld(BaseNode[] nodes) {
        ask("replace_world", Arrays.stream(nodes).map(INSTANCE::number).collect(Collectors.toList()));
    }

    public BaseNode[] createVrmlFromString(String vrmlSyntax) throws InvalidVRMLSyntaxException {
        try {
            Slot nodes = INSTANCE.create(vrmlSyntax);
            return Slot.fill(new BaseNode[nodes.size()], nodes.all());
        } catch (IllegalArgumentException refused) {
            throw new InvalidVRMLSyntaxException(refused.getMessage());
        }
    }

    public void createVrmlFromURL(String[] url, BaseNode node, String event) throws InvalidVRMLSyntaxException {
        ask("fetch", Arrays.asList(url), INSTANCE.number(node), event);
    }

    public void loadURL(String[] url, String[] parameter) throws InvalidVRMLSyntaxException {
        ask("load_url", Arrays.asList(url), parameter == null ? List.of() : Arrays.asList(parameter));
    }

    public void addRoute(BaseNode fromNode, String fromEventOut, BaseNode toNode, String toEventIn) {
        route("add_route", fromNode, fromEventOut, toNode, toEventIn);
    }

    public void deleteRoute(BaseNode fromNode, String fromEventOut, BaseNode toNode, String toEventIn) {
        route("delete_route", fromNode, fromEventOut, toNode, toEventIn);
    }

    private static void route(String service, BaseNode from, String eventOut, BaseNode to, String eventIn) {
        try {
            ask(service, INSTANCE.number(from), String.valueOf(eventOut), INSTANCE.number(to), String.valueOf(eventIn));
        } catch (IllegalArgumentException refused) {
            throw new InvalidRouteException(refused.getMessage());
        }
    }
}
