package vrml;

import java.lang.reflect.Constructor;
import java.util.List;
import vrml.node.Node;
import vrml.node.Script;
import vrmltool.Api;
import vrmltool.Slot;

/** Not part of annex B. It joins the annex's three packages to the host, so that their own members are the annex's. */
public final class ApiAdapter extends Api {
    public static final ApiAdapter INSTANCE = new ApiAdapter();

    private ApiAdapter() {}

    public static Slot slot(Field field) {
        if (field.slot == null) {
            Class<?> type = field.getClass();
            while (!type.getPackageName().equals("vrml.field")) type = type.getSuperclass();
            field.slot = new Slot(type.getSimpleName().replace("Const", ""));
        }
        return field.slot;
    }

    /** A writable field object on the slot. */
    public static Field field(Slot slot) {
        return view("", slot);
    }

    public static ConstField constant(Slot slot) {
        return (ConstField) view("Const", slot);
    }

    private static Field view(String prefix, Slot slot) {
        try {
            Constructor<?> bare = Class.forName("vrml.field." + prefix + slot.type).getDeclaredConstructor();
            bare.setAccessible(true);
            Field field = (Field) bare.newInstance();
            field.slot = slot;
            return field;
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
        return new Node() {};
    }

    @Override
    protected boolean firstValueCounts() {
        return true;
    }

    @Override
    protected RuntimeException illegalChange(String message) {
        return new InvalidFieldChangeException(message);
    }

    @Override
    protected void initialize(Object script) {
        ((Script) script).initialize();
    }

    @Override
    protected void processEvents(Object script, List<Slot> values, double timestamp) {
        Event[] events =
            values.stream().map(value -> new Event(value.name, timestamp, constant(value))).toArray(Event[]::new);
        ((Script) script).processEvents(events.length, events);
    }

    @Override
    protected void eventsProcessed(Object script) {
        ((Script) script).eventsProcessed();
    }

    @Override
    protected void shutdown(Object script) {
        ((Script) script).shutdown();
    }
}
