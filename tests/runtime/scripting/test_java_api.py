"""Annex B's API. These tests run a JVM, and never skip."""

import subprocess

import pytest

from tests.runtime.scripting.signatures import declarations, recorded
from tests.runtime.scripting.support import run
from tests.support import write_world
from vrmltool.runtime.scripting.java.jdk import Jdk

IMPORTS = "import vrml.*; import vrml.field.*; import vrml.node.*;\n"


def test_every_signature_is_the_annexs():
    folder = Jdk().api / "standard"
    files = [file for file in folder.rglob("*.class") if not file.name.startswith("ApiAdapter")]
    shown = subprocess.run(["javap", "-protected", *files], capture_output=True, text=True, check=True).stdout
    ours, annex = declarations(shown), recorded()
    assert len(annex) == 56
    assert ours.keys() == annex.keys()
    for heading, members in annex.items():
        name = heading.partition("class ")[2].split()[0]
        # The annex leaves out default constructors, and what a class must implement of its superclass.
        implied = {"public int getSize()", "public void clear()", "public void delete(int)"}
        implied = implied if "extends MField" in heading else {"public int getSize()"} if "ConstMF" in name else set()
        if not any(f" {name}(" in member for member in members) and name != "Browser":
            implied.add(f"public {name}()")
        assert ours[heading] == members | (implied if "abstract" not in heading else {f"public {name}()"}), heading


TOUR = """
public class Tour extends Script {
    void show(String label, Object value) { System.out.println(label + "=" + value); }
    void failing(String label, Runnable action) {
        try { action.run(); } catch (RuntimeException thrown) { show(label, thrown.getClass().getSimpleName()); }
    }
    public void initialize() {
        for (String name : "b i f t s v2 v3 c r image n mi mf mt ms mv2 mv3 mc mr mn".split(" ")) {
            Field field = getField(name), out = getEventOut(name + "_out");
            try { out.getClass().getMethod("setValue", out.getClass()).invoke(out, field); }
            catch (Exception thrown) { throw new RuntimeException(thrown); }
        }
        MFVec3f points = (MFVec3f) getField("mv3");
        MFVec3f copy = (MFVec3f) points.clone();
        points.addValue(7, 8, 9);
        points.insertValue(0, new SFVec3f(0, 0, 1));
        points.delete(1);
        points.set1Value(1, new ConstSFVec3f(2, 2, 2));
        show("edited", points);
        show("clone", copy);
        show("rounded down", new MFColor(new float[] {1, 0, 0, 1}).getSize());
        byte[] pixels = new byte[6];
        ((SFImage) getField("image")).getPixels(pixels);
        show("pixels", java.util.Arrays.toString(pixels));
        failing("index", () -> points.set1Value(3, 0, 0, 0));
        failing("short array", () -> points.getValue(new float[8]));
        failing("field", () -> getField("absent"));
        failing("eventOut", () -> getEventOut("b"));

        Node box = (Node) ((SFNode) getField("n")).getValue();
        SFVec3f translation = (SFVec3f) box.getExposedField("translation");
        show("read", box.getType() + " " + translation.getY());
        translation.setValue(4, 5, 6);
        translation.setValue(7, 7, 7);
        failing("eventIn", () -> box.getEventIn("absent"));
        failing("exposed", () -> box.getExposedField("bboxSize"));
        failing("partial", () -> ((MFNode) box.getEventIn("addChildren")).addValue(box));
        failing("route", () -> getBrowser().addRoute(box, "rotation", this, "moved"));
        try {
            ((MFNode) box.getEventIn("addChildren")).setValue(getBrowser().createVrmlFromString("Shape {} Group {}"));
            getBrowser().createVrmlFromString("Shape { ] }");
        } catch (InvalidVRMLSyntaxException thrown) { show("syntax", "caught"); }
        getBrowser().addRoute(box, "scale", this, "moved");
        new java.io.PrintStream(new java.io.FileOutputStream(java.io.FileDescriptor.out)).print("noise\\nmore");
    }
    public void processEvents(int count, Event[] events) {
        show("batch " + events[0].getName(), count);
        super.processEvents(count, events);
    }
    public void processEvent(Event event) {
        if (event.getName().equals("touched")) {
            show("same time", ((ConstSFTime) event.getValue()).getValue() == event.getTimeStamp());
            ((SFVec3f) ((Node) ((SFNode) getField("n")).getValue()).getEventIn("set_scale")).setValue(2, 2, 2);
        }
        if (event.getName().equals("moved")) show("moved", event.getValue());
    }
    public void eventsProcessed() { show("processed", "yes"); }
    public void shutdown() { show("shutdown", "yes"); }
}
"""
VALUES = {
    "b": ("SFBool", "TRUE", True),
    "i": ("SFInt32", "-7", -7),
    "f": ("SFFloat", "0.1", 0.1),
    "t": ("SFTime", "1000000000.125", 1000000000.125),
    "s": ("SFString", '"é \\"\U0001f600\\"\n"', 'é "\U0001f600"\n'),
    "v2": ("SFVec2f", "1 2", (1, 2)),
    "v3": ("SFVec3f", "1 2 3", (1, 2, 3)),
    "c": ("SFColor", "1 0.5 0", (1, 0.5, 0)),
    "r": ("SFRotation", "0 1 0 2", (0, 1, 0, 2)),
    "mi": ("MFInt32", "[1 -1]", [1, -1]),
    "mf": ("MFFloat", "[]", []),
    "mt": ("MFTime", "[1 2]", [1, 2]),
    "ms": ("MFString", '["a" ""]', ("a", "")),
    "mv2": ("MFVec2f", "[1 2]", [[1, 2]]),
    "mv3": ("MFVec3f", "[1 2 3, 4 5 6]", [[1, 2, 3], [4, 5, 6]]),
    "mc": ("MFColor", "[0 1 0]", [[0, 1, 0]]),
    "mr": ("MFRotation", "[1 0 0 3]", [[1, 0, 0, 3]]),
}
OTHERS = {"image": ("SFImage", "2 1 3 0xFF0001 0x020304"), "n": ("SFNode", "USE BOX"), "mn": ("MFNode", "USE BOX")}


@pytest.fixture(scope="module")
def tour(tmp_path_factory, java_cache):
    folder = tmp_path_factory.mktemp("tour")
    (folder / "Tour.java").write_text(IMPORTS + TOUR)
    fields = "\n".join(
        f"field {kind} {name} {text} eventOut {kind} {name}_out" for name, (kind, text, *_) in (VALUES | OTHERS).items()
    )
    world = f"""
        DEF BOX Transform {{ translation 1 2 3 children [ DEF T TouchSensor {{}} Shape {{ geometry Box {{}} }} ] }}
        DEF S Script {{
          {fields} eventIn SFVec3f moved eventIn SFTime touched eventIn SFBool active url "Tour.class"
        }}
        ROUTE T.touchTime TO S.touched ROUTE T.isActive TO S.active"""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(java_cache))
        ran = run(write_world(folder / "tour.wrl", world), 2, clicks=[(1, "T")], allow_java=True)
    assert ran.diagnostics == []
    return ran


@pytest.mark.parametrize("name", VALUES)
def test_a_value_comes_back_as_it_went(tour, name):
    value = tour[f"S.{name}_out"]
    assert (value.tolist() if hasattr(value, "tolist") else value) == VALUES[name][2]


def test_images_and_nodes_come_back(tour):
    assert tour["S.image_out"].pixels.tolist() == [0xFF0001, 0x020304]
    assert tour["S.n_out"].name == tour["S.mn_out"][0].name == "BOX"


@pytest.mark.parametrize(
    "line",
    [
        "edited=[0.0 0.0 1.0, 2.0 2.0 2.0, 7.0 8.0 9.0]",
        "clone=[1.0 2.0 3.0, 4.0 5.0 6.0]",
        "rounded down=1",
        "pixels=[-1, 0, 1, 2, 3, 4]",
        "index=ArrayIndexOutOfBoundsException",
        "short array=ArrayIndexOutOfBoundsException",
        "field=InvalidFieldException",
        "eventOut=InvalidEventOutException",
        "eventIn=InvalidEventInException",
        "exposed=InvalidExposedFieldException",
        "partial=InvalidFieldChangeException",
        "route=InvalidRouteException",
        "syntax=caught",
        "read=Transform 2.0",
        "same time=true",
        "moved=2.0 2.0 2.0",
        "processed=yes",
        "shutdown=yes",
    ],
)
def test_the_class_sees_what_the_annex_says(tour, line):
    assert line in tour.printed


def test_events_of_one_timestamp_come_together(tour):
    assert [line[-1] for line in tour.printed if line.startswith("batch")] == ["1", "2", "1"]  # press, release, moved


def test_the_first_value_sent_in_a_call_counts(tour):
    assert tour["BOX.translation"] == (4, 5, 6)  # B.5.3


def test_created_nodes_join_the_world(tour):
    assert [node.kind.name for node in tour["BOX.children"][2:]] == ["Shape", "Group"]
