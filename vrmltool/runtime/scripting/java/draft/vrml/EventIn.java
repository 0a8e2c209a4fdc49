package vrml;

public interface EventIn {
    String getName();

    /** The draft's API is printed with this spelling. */
    default String getname() {
        return getName();
    }

    SFTime getTimeStamp();

    ConstField getValue();
}
