"""The files that a Script's URLs are relative to (4.5.3)."""

import pytest

from tests.support import write_world
from vrmltool.common.diagnostics import Sink
from vrmltool.model.loading import load_world
from vrmltool.runtime.scripting import simulate
from vrmltool.runtime.simulation import RunOptions

CALLS = [
    "Browser.createVrmlFromURL(new MFString('part.wrl'), group, 'addChildren')",
    """group.addChildren = Browser.createVrmlFromString('Inline { url "part.wrl" }')""",
    """group.addChildren = Browser.createVrmlFromString('EXTERNPROTO P [] "part.wrl" P { }')""",
]
SIZES = {"code": 2, "lib": 4, ".": 6}


@pytest.mark.parametrize("call", CALLS)
@pytest.mark.parametrize("folders", [["code", "lib", "."], ["lib", "."], ["."]])
def test_the_codes_file_is_tried_first_then_the_scripts_and_then_the_instances(tmp_path, call, folders):
    (tmp_path / "code").mkdir()
    (tmp_path / "code/make.js").write_text(f"function initialize() {{ {call}; }}")
    script = 'Script { field SFNode group USE G directOutput TRUE url "../code/make.js" }'
    write_world(tmp_path / "lib/maker.wrl", f"PROTO Maker [] {{ DEF G Group {{ }} {script} }}")
    for folder in folders:
        box = f"Shape {{ geometry Box {{ size {SIZES[folder]} 1 1 }} }}"
        write_world(tmp_path / folder / "part.wrl", f"PROTO P [] {{ {box} }} P {{ }}")
    top = write_world(tmp_path / "top.wrl", 'EXTERNPROTO Maker [] "lib/maker.wrl" Maker { }')
    sink = Sink()
    with simulate(load_world(top, sink), RunOptions()) as simulation:
        low, high = simulation.view().draws.bounds
    assert high[0] - low[0] == SIZES[folders[0]]
    assert not sink.diagnostics
