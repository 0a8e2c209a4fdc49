from pathlib import Path

from vrmltool.language.syntax import stored_table, tables
from vrmltool.language.syntax.grammar import stored_text


def test_the_stored_table_is_that_of_the_grammar():
    assert Path(stored_table.__file__).read_text(encoding="utf-8") == stored_text(), "run `make generated`"


def test_an_edited_grammar_takes_effect_without_a_new_stored_table(monkeypatch):
    monkeypatch.setattr(tables, "grammar_with_checksum", lambda: ("start: WORD\n%declare WORD", 1))
    assert tables._table()[0].keys() == {"WORD", "start"}
