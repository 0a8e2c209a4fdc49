import subprocess
import sys

import pytest

from tests.support import SAMPLES


@pytest.mark.skipif(sys.platform == "win32", reason="only a POSIX shell closes standard input")
def test_waiting_for_an_input_that_is_closed_is_a_wrong_call():
    command = [sys.executable, "-m", "vrmltool", "view", "--no-open", "--until-input-ends", SAMPLES / "door.wrl"]
    result = subprocess.run(["sh", "-c", '"$@" <&-', "sh", *command], capture_output=True, text=True, timeout=60)
    assert result.returncode == 2
    assert "standard input is closed" in result.stderr
