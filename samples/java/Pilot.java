import vrml.*;

public class Pilot extends Script {
    private static final float SECONDS_TO_START = 3, SECONDS_TO_STOP = 6, TAIL_GEARING = 3;

    private final SFNode mainRotor = (SFNode) getField("mainRotor");
    private final SFNode tailRotor = (SFNode) getField("tailRotor");
    private final float rotorSpeed = ((SFFloat) getField("rotorSpeed")).getValue();
    private boolean running;

    public void toggleEngine(ConstSFTime touchTime, SFTime time) {
        running = !running;
        float speed = running ? rotorSpeed : 0;
        float seconds = running ? SECONDS_TO_START : SECONDS_TO_STOP;
        mainRotor.postEventIn("spin", new MFFloat(new float[] {speed, seconds}));
        tailRotor.postEventIn("spin", new MFFloat(new float[] {speed * TAIL_GEARING, seconds}));
    }
}
