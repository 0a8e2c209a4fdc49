package vrml;

import vrmltool.Slot;

/** One event. The draft's API names this type in processEvents, and describes it as EventIn. */
public final class Events implements EventIn {
    private final Slot value;
    private final double timestamp;

    Events(Slot value, double timestamp) {
        this.value = value;
        this.timestamp = timestamp;
    }

    public String getName() { return value.name; }
    public SFTime getTimeStamp() { return new SFTime(timestamp); }
    public ConstField getValue() { return (ConstField) ApiAdapter.view("Const", value); }
}
