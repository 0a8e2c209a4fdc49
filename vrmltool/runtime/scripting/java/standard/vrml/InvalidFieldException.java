package vrml;

public class InvalidFieldException extends IllegalArgumentException {
    public InvalidFieldException() {}
    public InvalidFieldException(String message) { super(message); }
}
