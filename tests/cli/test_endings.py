"""A full disk, a closed pipe and Ctrl-C each end cleanly, with no half-written file."""

import os
import resource
import signal
import subprocess
import sys
import time

import pytest

from tests.support import SAMPLES, write_world

ROOM, ORRERY = SAMPLES / "room.wrl", SAMPLES / "orrery.wrl"
WRITERS = [("upgrade", ROOM, "out.wrl"), ("render", ROOM, "out.png"), ("export", ROOM, "out.glb")]


def start(*arguments, **details):
    # -B, because under a limit on file size Python would leave its own bytecode cut short.
    command = [sys.executable, "-B", "-m", "vrmltool", *map(str, arguments)]
    return subprocess.Popen(command, cwd=SAMPLES.parent, stderr=subprocess.PIPE, text=True, **details)


def ending(process):
    errors = process.stderr.read()
    process.stderr.close()
    assert "Traceback" not in errors and "Exception ignored" not in errors, errors
    return process.wait(), errors


@pytest.mark.parametrize(("command", "world", "name"), WRITERS)
def test_a_disk_that_fills_leaves_the_old_file(command, world, name, tmp_path):
    (tmp_path / name).write_text("old")
    process = start(
        command,
        world,
        "-o",
        tmp_path / name,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000)),
    )
    status, errors = ending(process)
    assert (status, "cannot write" in errors) == (2, True)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(name, "old")]


@pytest.mark.parametrize(("command", "world", "name"), WRITERS)
def test_a_folder_that_cannot_be_made(command, world, name, tmp_path):
    (tmp_path / "file").touch()
    status, errors = ending(start(command, world, "-o", tmp_path / "file" / name))
    assert (status, name in errors) == (2, True)


@pytest.mark.parametrize("command", ["print", "upgrade", "validate", "info"])
def test_standard_output_on_a_full_disk(command):
    with open("/dev/full", "w") as full:  # noqa: PTH123
        status, errors = ending(start(command, SAMPLES / "mistakes.wrl", stdout=full))
    assert (status, "No space left" in errors) == (2, True)


@pytest.mark.parametrize(
    "call", [("print", ROOM), ("validate", SAMPLES / "mistakes.wrl"), ("trace", ORRERY, "--time", 9)]
)
def test_a_closed_pipe_ends_quietly(call):
    process = start(*call, stdout=subprocess.PIPE)
    process.stdout.close()
    status, errors = ending(process)
    assert status and "pipe" not in errors.lower()


def test_ctrl_c_during_an_animation_leaves_no_file(tmp_path):
    world = write_world(tmp_path / "world" / "a.wrl", ORRERY.read_text())
    out = tmp_path / "out"
    out.mkdir()
    process = start(
        *("render", world, "--time", "0:3000", "-o", out / "long.gif"),
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while process.poll() is None and not any(out.iterdir()):
        time.sleep(0.05)
    process.send_signal(signal.SIGINT)
    assert (ending(process)[0], list(out.iterdir())) == (130, [])


def test_unbuffered_output_that_is_cut_short_is_an_error(tmp_path):
    with (tmp_path / "out.wrl").open("wb") as out:
        process = start(
            *("upgrade", ROOM),
            stdout=out,
            env={**os.environ, "PYTHONUNBUFFERED": "1"},
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000)),
        )
        assert ending(process)[0] == 2


@pytest.mark.parametrize("output", ["-", "/dev/stdout"])
def test_a_terminal_gets_no_escapes_under_any_name(tmp_path, output):
    world = write_world(tmp_path / "a.wrl", 'WorldInfo { title "\x1b[31m" }')
    screen, terminal = os.openpty()
    assert ending(start("upgrade", world, "-o", output, stdout=terminal))[0] == 0
    assert b'title "\\x1b[31m"' in os.read(screen, 1000)
    assert ending(start("export", world, "-o", output, "--format", "glb", stdout=terminal))[0] == 2
    os.close(screen)
    os.close(terminal)


def test_dev_stdout_adds_to_the_file_that_the_shell_has_opened(tmp_path):
    with (tmp_path / "log").open("ab") as log:
        log.write(b"before\n")
        log.flush()
        ending(start("upgrade", ROOM, "-o", "/dev/stdout", stdout=log))
    assert (tmp_path / "log").read_text().startswith("before\n#VRML V2.0 utf8")


def test_sigterm_ends_the_workers_and_leaves_no_file(tmp_path):
    for name in "abcd":
        write_world(tmp_path / "worlds" / f"{name}.wrl", ORRERY.read_text())
    out = tmp_path / "out"
    out.mkdir()
    process = start("render", tmp_path / "worlds", "--time", "0:3000", "--format", "gif", "-j", 2, "-o", out)
    while process.poll() is None and not any(out.iterdir()):
        time.sleep(0.05)
    process.terminate()
    # The workers share the command's stderr, so that ends only when they have.
    assert (ending(process)[0], list(out.iterdir())) == (143, [])
