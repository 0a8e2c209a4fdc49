package vrml;

public class InvalidEventOutException extends IllegalArgumentException {
    public InvalidEventOutException() {}
    public InvalidEventOutException(String message) { super(message); }
}
