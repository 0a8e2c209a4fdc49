package vrml;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import vrmltool.ScriptInstance;
import vrmltool.Slot;

/** The Moving Worlds draft's Script: each event goes to the method that is named after its eventIn. */
public class Script extends SceneNode {
    public static final boolean TRUE = true, FALSE = false;

    private final ScriptInstance instance = ScriptInstance.of(this);

    public void initialize() throws Exception {}

    public void processEvents(Events[] events) throws Exception {
        processEvents((EventIn[]) events);
    }

    public void processEvents(EventIn[] events) throws Exception {
        for (EventIn event : events) dispatch(event);
    }

    public void eventsProcessed() throws Exception {}

    public void shutdown() throws Exception {}

    protected Field getField(String fieldName) throws InvalidFieldException {
        Slot slot = instance.own(fieldName, "field");
        if (slot == null) throw new InvalidFieldException("the Script has no field " + fieldName);
        return ApiAdapter.view("", slot);
    }

    protected Field getEventOut(String eventName) throws InvalidEventOutException {
        Slot slot = instance.own(eventName, "eventOut");
        if (slot == null) throw new InvalidEventOutException("the Script has no eventOut " + eventName);
        return ApiAdapter.view("", slot);
    }

    private void dispatch(EventIn event) throws Exception {
        Slot[] values = {event.getValue().slot, event.getTimeStamp().slot};
        for (Class<?> type = getClass(); type != Script.class; type = type.getSuperclass()) {
            for (Method method : type.getDeclaredMethods()) {
                Object[] arguments = method.getName().equals(event.getName()) ? argumentsFor(method, values) : null;
                if (arguments == null) continue;
                method.setAccessible(true);
                try {
                    method.invoke(this, arguments);
                    return;
                } catch (InvocationTargetException thrown) {
                    if (thrown.getCause() instanceof Error) throw (Error) thrown.getCause();
                    throw (Exception) thrown.getCause();
                }
            }
        }
        String signature = event.getName() + "(Const" + values[0].type + " value, SFTime time)";
        throw new NoSuchMethodException(getClass().getName() + " needs a method " + signature);
    }

    /** A method takes the value and the time, Const or not, or only the value. Null if it takes anything else. */
    private static Object[] argumentsFor(Method method, Slot[] values) {
        Class<?>[] types = method.getParameterTypes();
        if (types.length == 0 || types.length > values.length) return null;
        Object[] arguments = new Object[types.length];
        for (int at = 0; at < types.length; at++) {
            arguments[at] = ApiAdapter.view(ConstField.class.isAssignableFrom(types[at]) ? "Const" : "", values[at]);
            if (!types[at].isInstance(arguments[at])) return null;
        }
        return arguments;
    }
}
