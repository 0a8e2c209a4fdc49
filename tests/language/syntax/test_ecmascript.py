import pytest

from vrmltool.language.syntax.ecmascript import parse_program


def values(text):
    return [literal.value for literal in parse_program(text).strings]


def global_names(text):
    return [identifier.name for identifier in parse_program(text).identifiers if identifier.is_global]


@pytest.mark.parametrize(
    "text",
    [
        "javascript: // 'no'\n x = 'yes' /* \"no\" */",
        "vrmlscript:\r// it's 'no'\rx = 'yes'",
        "# it's 'no'\nx = 'yes' #no",
        "#no\nx = 'yes'",
        "<!-- 'no'\nx = 'yes'\n// -->",
        "x = /'no'/; y = a / 'yes' / b",
    ],
)
def test_comments_and_regular_expressions_hold_no_strings(text):
    assert values(text) == ["yes"]
    assert parse_program(text).is_whole


def test_escapes_are_decoded():
    assert values(r"x = 'a\'\x41\u0042\103\n\q\ud83d\ude00" + "\\\nz'") == ["a'ABC\nq\U0001f600z"]


def test_a_string_may_run_over_lines():
    assert values("x = 'a\nb'; y = 'c'") == ["a\nb", "c"]


def test_spans_count_characters():
    text = "javascript: é = '😀'; x = 'ä.wrl'"
    assert [text[literal.start : literal.end] for literal in parse_program(text).strings] == ["😀", "ä.wrl"]


def test_a_template_gives_each_run_of_its_text():
    assert values("f(`one`, `two${n}three`)") == ["one", "two", "three"]


def test_a_faulty_program_gives_what_can_be_read():
    text = "function f( { x = 'a.wrl' // 'no'"
    assert values(text) == ["a.wrl"]
    assert not parse_program(text).is_whole


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("function f(a) { a = b; }", "f b"),
        ("function f() { a = 1; if (b) { var a; } }", "f b"),
        ("function f(f) { f(); }", "f"),
        ("function f() { { let a; } a; }", "f a"),
        ("try { } catch (e) { e; } e;", "e"),
        ("x = function g() { g(); }; y = { a: b.c, d }", "x y b d"),
        ("function f({ a, b: [c = d] }) { for (var k in a) c[k]; }", "f d"),
        ("var a; x = a => a", "a x"),
    ],
)
def test_scopes(text, expected):
    assert global_names(text) == expected.split()


def test_assignments_are_told_from_reads():
    program = parse_program("a = b; c++; d.x = 1; var e, f = 1; (g) += 1; for (h in i) ; j == 1")
    assert [identifier.name for identifier in program.identifiers if identifier.is_assigned] == list("acfgh")


def test_no_depth_is_too_great():
    assert global_names("x = " + "[" * 5000 + "y" + "]" * 5000) == ["x", "y"]


def test_text_that_takes_quadratic_time_is_not_read():
    assert not parse_program("/* " * 100_000).is_read
