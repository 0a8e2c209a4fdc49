package vrml.node;

import static vrml.Wiring.STYLE;

import vrml.*;
import vrmltool.Link;
import vrmltool.Session;
import vrmltool.Slot;

public abstract class Script extends BaseNode {
    private final Session session = Session.of(this);

    public void initialize() {}

    public void processEvents(int count, Event[] events) {
        for (int at = 0; at < count; at++) processEvent(events[at]);
    }

    public void processEvent(Event event) {}

    public void eventsProcessed() {}

    public void shutdown() {}

    protected final Field getField(String fieldName) {
        Slot slot = session.own(fieldName, "field");
        if (slot == null) throw new InvalidFieldException("the Script has no field " + fieldName);
        return Wiring.field(slot);
    }

    protected final Field getEventOut(String eventOutName) {
        Slot slot = session.own(eventOutName, "eventOut");
        if (slot == null) throw new InvalidEventOutException("the Script has no eventOut " + eventOutName);
        return Wiring.field(slot);
    }

    protected final Field getEventIn(String eventInName) {
        Slot slot = STYLE.find(this, eventInName, "in");
        if (slot == null) throw new InvalidEventInException("the Script has no eventIn " + eventInName);
        return Wiring.field(slot);
    }

    public String toString() {
        return (String) Link.ask("spell", STYLE.number(this));
    }
}
