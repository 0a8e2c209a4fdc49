package vrml;

import java.util.List;
import vrmltool.Api;
import vrmltool.Channel;
import vrmltool.Slot;

/** Not part of the draft. It joins the draft's classes to the host. */
public final class ApiAdapter extends Api {
    public static final ApiAdapter INSTANCE = new ApiAdapter();

    private ApiAdapter() {}

    /** A field object on the slot; `prefix` is "Const" for one that cannot be changed. */
    static Field view(String prefix, Slot slot) {
        try {
            Class<?> type = Class.forName("vrml." + prefix + slot.type);
            return (Field) type.getDeclaredConstructor(Slot.class).newInstance(slot);
        } catch (ReflectiveOperationException impossible) {
            throw new IllegalStateException(impossible);
        }
    }

    @Override
    protected Class<?> scriptClass() {
        return Script.class;
    }

    @Override
    protected Object newNode(int number) {
        Object type = Channel.ask("type", number);
        return type.equals("Transform") ? new Transform() : type.equals("Shape") ? new Shape() : new SceneNode();
    }

    @Override
    protected boolean firstValueCounts() {
        return false;
    }

    @Override
    protected RuntimeException illegalChange(String message) {
        return new InvalidEventInException(message);
    }

    @Override
    protected void initialize(Object script) throws Exception {
        ((Script) script).initialize();
    }

    @Override
    protected void processEvents(Object script, List<Slot> values, double timestamp) throws Exception {
        Events[] events = values.stream().map(value -> new Events(value, timestamp)).toArray(Events[]::new);
        ((Script) script).processEvents(events);
    }

    @Override
    protected void eventsProcessed(Object script) throws Exception {
        ((Script) script).eventsProcessed();
    }

    @Override
    protected void shutdown(Object script) throws Exception {
        ((Script) script).shutdown();
    }
}
