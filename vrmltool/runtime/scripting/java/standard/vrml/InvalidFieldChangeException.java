package vrml;

public class InvalidFieldChangeException extends IllegalArgumentException {
    public InvalidFieldChangeException() {}
    public InvalidFieldChangeException(String message) { super(message); }
}
