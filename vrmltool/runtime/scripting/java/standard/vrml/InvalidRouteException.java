package vrml;

public class InvalidRouteException extends IllegalArgumentException {
    public InvalidRouteException() {}
    public InvalidRouteException(String message) { super(message); }
}
