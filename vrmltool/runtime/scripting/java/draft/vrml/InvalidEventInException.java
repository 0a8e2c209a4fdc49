package vrml;

public class InvalidEventInException extends IllegalArgumentException {
    public InvalidEventInException() {}
    public InvalidEventInException(String message) { super(message); }
}
