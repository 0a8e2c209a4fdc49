package vrml;

public class InvalidExposedFieldException extends IllegalArgumentException {
    public InvalidExposedFieldException() {}
    public InvalidExposedFieldException(String message) { super(message); }
}
