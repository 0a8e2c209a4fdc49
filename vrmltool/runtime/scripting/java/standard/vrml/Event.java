package vrml;

public class Event implements Cloneable {
    private final String name;
    private final double timestamp;
    private final ConstField value;

    public Event() {
        this("", 0, null);
    }

    Event(String name, double timestamp, ConstField value) {
        this.name = name;
        this.timestamp = timestamp;
        this.value = value;
    }

    public String getName() { return name; }
    public double getTimeStamp() { return timestamp; }
    public ConstField getValue() { return value; }
    public Object clone() { return new Event(name, timestamp, value); }
    public String toString() { return name + " " + value + " at " + timestamp; }
}
