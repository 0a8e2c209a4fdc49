package vrml.node;

import static vrml.ApiAdapter.INSTANCE;

import vrml.*;
import vrmltool.Channel;
import vrmltool.ScriptInstance;
import vrmltool.Slot;

public abstract class Script extends BaseNode {
    private final ScriptInstance instance = ScriptInstance.of(this);

    public void initialize() {}

    public void processEvents(int count, Event[] events) {
        for (int at = 0; at < count; at++) processEvent(events[at]);
    }

    public void processEvent(Event event) {}

    public void eventsProcessed() {}

    public void shutdown() {}

    protected final Field getField(String fieldName) {
        Slot slot = instance.own(fieldName, "field");
        if (slot == null) throw new InvalidFieldException("the Script has no field " + fieldName);
        return ApiAdapter.field(slot);
    }

    protected final Field getEventOut(String eventOutName) {
        Slot slot = instance.own(eventOutName, "eventOut");
        if (slot == null) throw new InvalidEventOutException("the Script has no eventOut " + eventOutName);
        return ApiAdapter.field(slot);
    }

    protected final Field getEventIn(String eventInName) {
        Slot slot = INSTANCE.find(this, eventInName, "in");
        if (slot == null) throw new InvalidEventInException("the Script has no eventIn " + eventInName);
        return ApiAdapter.field(slot);
    }

    public String toString() {
        return (String) Channel.ask("spell", INSTANCE.number(this));
    }
}
