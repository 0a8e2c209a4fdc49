"""Finding, compiling and stopping Java. These tests run a JVM, and never skip."""

import os
import re
import shutil
import stat
import subprocess

import pytest

from tests.runtime.scripting.support import run
from tests.support import write_world
from vrmltool.runtime.scripting.java.jdk import Jdk
from vrmltool.runtime.scripting.remote import ScriptContext

TROUBLE = """package old.town;
import vrml.*; import vrml.field.*; import vrml.node.*;
public class Trouble extends Script {
    static java.util.Vector hoard = new java.util.Vector();
    long count = 5000000000L;
    public void processEvent(Event event) {
        String what = ((SFString) getField("what")).getValue();
        System.out.println("event " + ++count % 10);
        if (what.equals("throw") && count % 10 == 1) throw new IllegalStateException("one\\ntwo");
        if (what.equals("exit")) System.exit(7);
        while (what.equals("hoard")) hoard.addElement(new byte[100000]);
        while (what.equals("spin")) count++;
        try { if (what.equals("sleep")) Thread.sleep(100000); } catch (InterruptedException ignored) {}
    }
}"""


@pytest.fixture(scope="module")
def classes(tmp_path_factory, java_cache):
    """A class in a package, without its source, and with the version number that JDK 1.1 wrote."""
    folder = tmp_path_factory.mktemp("classes")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(java_cache))
        api = Jdk().api
    (source := folder / "Trouble.java").write_text(TROUBLE)
    path = os.pathsep.join(str(api / part) for part in ("standard", "host"))
    subprocess.run(["javac", "--release", "8", "-cp", path, "-d", folder, source], check=True, capture_output=True)
    source.unlink()
    compiled = folder / "old/town/Trouble.class"
    compiled.write_bytes(compiled.read_bytes()[:4] + bytes([0, 3, 0, 45]) + compiled.read_bytes()[8:])
    return folder


def trouble(folder, what, **options):
    world = f"""DEF CLOCK TimeSensor {{ loop TRUE }}
        DEF S Script {{ eventIn SFTime tick field SFString what "{what}" url "old/town/Trouble.class" }}
        ROUTE CLOCK.cycleTime TO S.tick"""
    return run(write_world(folder / f"{what}.wrl", world), 2.5, **{"allow_java": True, **options})


def test_a_class_of_1997_runs(classes):
    ran = trouble(classes, "nothing")
    assert (ran.printed, ran.diagnostics) == (["event 1", "event 2", "event 3"], [])


def test_an_exception_is_reported_at_the_node_and_the_script_goes_on(classes):
    ran = trouble(classes, "throw")
    (fault,) = ran.diagnostics
    assert (fault.code, fault.location.line, fault.lost) == ("script-error", 3, True)
    assert "IllegalStateException: one\\ntwo" in fault.message
    assert "Trouble.java:9" in fault.message
    assert len(ran.printed) == 3


@pytest.mark.parametrize(
    ("what", "limits", "said"),
    [
        ("spin", {"script_milliseconds": 700}, "time"),
        ("sleep", {"script_milliseconds": 700}, "time"),
        ("hoard", {"script_bytes": 30_000_000}, "memory"),
        ("exit", {}, "exit status 7"),
    ],
)
def test_a_runaway_is_stopped_and_the_world_goes_on(classes, what, limits, said):
    ran = trouble(classes, what, limits=limits)
    (fault,) = ran.diagnostics
    assert said in fault.message
    assert fault.lost
    assert ran["CLOCK.fraction_changed"] == pytest.approx(0.5)


def test_output_that_blocks_does_not_use_up_the_time_of_a_call(classes, monkeypatch):
    """The JVM also counts the time in which a call waits for an answer, so nothing else may be done meanwhile."""
    waits = []
    monkeypatch.setattr(ScriptContext, "work_while_waiting", lambda _, seconds: waits.append(seconds) or 0.0)
    assert len(trouble(classes, "nothing").printed) == 3
    assert not any(waits)


def test_a_folder_with_an_accent_in_the_c_locale(classes, monkeypatch, tmp_path):
    monkeypatch.setenv("LC_ALL", "C")
    monkeypatch.chdir(shutil.copytree(classes, tmp_path / "café"))
    assert len(trouble(tmp_path / "café", "nothing").printed) == 3


def test_the_users_options_for_other_java_programs_are_left_out(monkeypatch, tmp_path):
    for name in ("JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS", "JDK_JAVA_OPTIONS"):
        monkeypatch.setenv(name, "-XX:+UseG1GC")
    code = "public class Own extends vrml.node.Script { public void initialize() { System.out.print(7); } }"
    (tmp_path / "Own.java").write_text(code)
    assert run(write_world(tmp_path / "world.wrl", 'Script { url "Own.java" }'), allow_java=True).printed == ["7"]


def test_java_needs_the_flag(classes, monkeypatch):
    monkeypatch.setattr(subprocess, "Popen", None)
    (fault,) = trouble(classes, "nothing", allow_java=False).diagnostics
    assert (fault.code, fault.lost) == ("script-not-run", True)
    assert "--allow-java" in fault.hint


def test_a_missing_jdk_is_named(classes, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    (fault,) = trouble(classes, "nothing").diagnostics
    assert fault.lost
    assert "default-jdk-headless" in fault.hint


def test_a_cache_that_others_can_write_is_refused(classes, monkeypatch, tmp_path):
    (cache := tmp_path / "vrmltool/java").mkdir(parents=True)
    cache.chmod(0o777)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    ran = trouble(classes, "nothing")
    assert "not private" in ran.diagnostics[0].message
    assert (ran.printed, list(cache.iterdir())) == ([], [])


def test_a_changed_helper_is_compiled_again_outside_the_folder(tmp_path, java_cache):
    code = "public class Main extends vrml.node.Script { public void initialize() { System.out.print(Help.N); } }"
    (tmp_path / "Main.java").write_text(code)
    (tmp_path / "Unrelated.java").write_text("not Java")
    world = write_world(tmp_path / "world.wrl", 'Script { url "Main.class" }')
    for number in "12":
        (tmp_path / "Help.java").write_text(f"class Help {{ static int N = {number}; }}")
        assert run(world, allow_java=True).printed == [number]
    assert {file.suffix for file in tmp_path.iterdir()} == {".java", ".wrl"}
    assert stat.S_IMODE((java_cache / "vrmltool/java").stat().st_mode) == 0o700


def test_a_compile_error_has_its_line(tmp_path):
    (tmp_path / "Bad.java").write_text("import vrml.node.*;\npublic class Bad extends Script {\n  int a = b;\n}")
    (fault,) = run(write_world(tmp_path / "world.wrl", 'Script { url "Bad.java" }'), allow_java=True).diagnostics
    assert (fault.code, fault.location.file[-8:], fault.location.line) == ("script-syntax", "Bad.java", 3)
    assert (fault.message, fault.location.excerpt) == ("cannot find symbol: variable b", "")


@pytest.mark.parametrize(
    ("url", "said"),
    [("../Out.class", "out of the world's root"), ("Absent.class", "no file"), ("Text.class", "not a Java class")],
)
def test_a_class_that_cannot_be_had(tmp_path, url, said):
    world = write_world(tmp_path / "root/world.wrl", f'Script {{ url "{url}" }}')
    for path in (tmp_path / "Out.class", tmp_path / "root/Text.class"):
        path.write_text("hello")
    (fault,) = run(world, allow_java=True).diagnostics
    assert fault.code == "script-not-run"
    assert said in fault.message


def test_a_final_method_may_be_called_as_the_first_compilers_did(tmp_path):
    """They wrote invokespecial for it. Here a call of Node.getEventIn gets that opcode in place of invokevirtual."""
    (source := tmp_path / "Mover.java").write_text("""import vrml.field.*; import vrml.node.*;
        public class Mover extends Script {
            static Object entry(Node node, String name) { return node.getEventIn(name); }
            public void initialize() {
                ((SFInt32) entry((Node) ((SFNode) getField("target")).getValue(), "whichChoice")).setValue(7);
            }
        }""")
    path = os.pathsep.join(str(Jdk().api / part) for part in ("standard", "host"))
    subprocess.run(["javac", "--release", "8", "-cp", path, source], check=True, capture_output=True)
    compiled = source.with_suffix(".class").read_bytes()
    # The method is aload_0, aload_1, invokevirtual with an index, and areturn.
    patched, count = re.subn(rb"\x2a\x2b\xb6(..)\xb0", b"\x2a\x2b\xb7\\1\xb0", compiled, flags=re.DOTALL)
    source.with_suffix(".class").write_bytes(patched[:4] + bytes([0, 3, 0, 45]) + patched[8:])
    world = write_world(tmp_path / "a.wrl", 'Script { field SFNode target DEF T Switch { } url "Mover.class" }')
    ran = run(world, allow_java=True)
    assert (count, ran.diagnostics, ran["T.whichChoice"]) == (1, [], 7)
