package vrml;

public interface Node {
    ConstField getValue(String fieldName) throws InvalidFieldException;

    void postEventIn(String eventName, Field eventValue) throws InvalidEventInException;
}
