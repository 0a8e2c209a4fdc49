package vrml;

public class InvalidVRMLSyntaxException extends Exception {
    public InvalidVRMLSyntaxException() {}
    public InvalidVRMLSyntaxException(String message) { super(message); }
    public String getMessage() { return super.getMessage(); }
}
