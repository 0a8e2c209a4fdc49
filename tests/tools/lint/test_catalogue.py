import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

from tests.support import SAMPLES, vrml, with_header
from vrmltool.tools.lint import rules
from vrmltool.tools.lint.catalogue import all_codes
from vrmltool.tools.lint.run import validate

PROJECT = Path(__file__).parents[3]
WITH_EXAMPLES = [code for code in all_codes().values() if code.wrong or code.right]


@pytest.mark.parametrize("code", WITH_EXAMPLES, ids=lambda code: code.name)
def test_the_wrong_example_gives_its_code_alone_and_the_right_one_nothing(code, tmp_path):
    name = "a.x3dv" if code.wrong.startswith("#X3D") else "a.wrl"
    found = partial(validate, tmp_path / name, profile=rules.PROFILE_OF.get(code.name))
    assert {each.code for each in found(text=with_header(code.wrong))} == {code.name}
    assert found(text=with_header(code.right)) == []


def test_the_page_of_codes_is_current():
    written = (PROJECT / "docs/rules.md").read_text(encoding="utf-8")
    assert written == vrml("explain", "--markdown").stdout, "run: vrml explain --markdown > docs/rules.md"


def test_every_code_in_the_source_is_found():
    definitions = sum(path.read_text(encoding="utf-8").count(" Code(") for path in PROJECT.glob("vrmltool/**/*.py"))
    assert len(all_codes()) == definitions


def test_neither_validate_nor_explain_loads_opengl():
    program = """
import sys
from vrmltool.tools.lint import catalogue, run
run.validate(text='#VRML V2.0 utf8\\nScript { url "javascript:" } Group { bboxSize 1 1 1 children Transform { } }')
assert "vrmltool.tools.render" not in sys.modules
catalogue.all_codes()
assert not {"OpenGL", "pyrender"} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", program], check=True, cwd=PROJECT)


def test_explain_shows_the_text_and_both_examples():
    ran = vrml("explain", "bad-index")
    assert ran.exit_code == 0
    assert ran.stdout.startswith("bad-index (error): ")
    assert "Wrong:" in ran.stdout
    assert "    coordIndex [ 0 1 2 3 -1 ]" in ran.stdout.partition("Right:")[2]


def test_explain_lists_the_codes_of_other_commands_too():
    assert {"bad-index", "script-error", "limit"} <= {line.split()[0] for line in vrml("explain").stdout.splitlines()}


def test_explain_suggests_a_code():
    ran = vrml("explain", "bad-indx")
    assert ran.exit_code == 2
    assert "did you mean 'bad-index'?" in ran.stderr


def test_the_rules_may_run_in_any_order(monkeypatch):
    texts = [with_header(code.wrong) for code in all_codes().values() if code.wrong]
    texts.append((SAMPLES / "mistakes.wrl").read_text())
    forwards = [validate(text=text) for text in texts]
    monkeypatch.setattr(rules, "VRML97_ONLY", (rules.EVERY_DIALECT + rules.VRML97_ONLY)[::-1])
    monkeypatch.setattr(rules, "VRML1_ONLY", (rules.EVERY_DIALECT + rules.VRML1_ONLY)[::-1])
    monkeypatch.setattr(rules, "EVERY_DIALECT", ())
    assert [validate(text=text) for text in texts] == forwards


def test_no_module_defines_a_code_that_the_catalogue_lacks():
    program = (
        "import importlib, pkgutil, vrmltool\n"
        "from vrmltool.tools.lint.catalogue import all_codes; known = all_codes()\n"
        "for each in pkgutil.walk_packages(vrmltool.__path__, 'vrmltool.'):\n"
        "    if not any(part in each.name for part in ('__main__', 'opengl', 'worker')):\n"
        "        importlib.import_module(each.name)\n"
        "assert all_codes() == known"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
