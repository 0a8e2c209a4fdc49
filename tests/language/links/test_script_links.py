import pytest

from vrmltool.language.links.script_links import ScriptLink, link_of_script


@pytest.mark.parametrize(
    ("program", "target"),
    [
        ("javascript:window.open('a.html', 'notes', 'width=620,toolbar=no')", "notes"),
        (" JavaScript:void(open('a.html'))", "_blank"),
        ("javascript:void%20window.open(%27a.html%27,'')", "_blank"),
        ("window.open('a.html', 'w').focus(); return false", "w"),
        ("var w = window.open('a' + '.html', 'w'); w.focus();", "w"),
        ("location = 'a.html'", ""),
        ("self.document.location.href = 'a.html'; void 0", ""),
        ("window.location.replace('a.html') // location = 'b.html'", ""),
        ("top.location.assign('a.html')", "_top"),
        ("parent.location = 'a.html'", "_parent"),
        ("parent.notes.location.href = 'a.html'", "notes"),
        ("window.parent.frames['notes'].location = 'a.html'", "notes"),
        ("v = navigator.appVersion; if (v.indexOf('IE') != -1) { location = 'a.html' } else open('a.html', 'w')", "w"),
        ("w = open('a.html', 'w'); if (w.opener == null) { w.opener = self }; if (window.focus) w.focus()", "w"),
    ],
)
def test_a_program_that_only_goes_somewhere_is_a_link(program, target):
    assert link_of_script(program) == ScriptLink("a.html", target)


@pytest.mark.parametrize(
    "program",
    [
        "javascript:showNote(1)",
        "javascript:void(0)",
        "alert('hello'); location = 'a.html'",
        "location = 'a.html'; parent.notes.location = 'b.html'",
        "if (confirm('Sure?')) location = 'a.html'",
        "if (document.all) location = 'a.html'",
        "if (document.all) location = 'a.html'; else location = 'b.html'",
        "if (vote()) location = 'a.html'; else location = 'a.html'",
        "if (document.all) return; location = 'a.html'",
        "url = 'a.html'; if (document.all) url = 'b.html'; location = url",
        "url = 'a.html'; url = document.referrer; location = url",
        "location = base + 'a.html'",
        "location += 'a.html'",
        "location = 'a.html",
        "// location = 'a.html'",
        "return; location = 'a.html'",
        "parent.frames[1].location = 'a.html'",
        "opener.location = 'a.html'",
        "document.open('text/html')",
        "window.open('', 'w')",
        "location = 'java\\tscript:alert(1)'",
        "location = " + "(" * 1500 + "'a.html'" + ")" * 1500,
        "a = 'xx';" + "a = a + a;" * 100 + "location = a",
    ],
    ids=lambda program: program[:40],
)
def test_any_other_program_is_no_link(program):
    assert link_of_script(program) is None


def test_a_function_of_the_page_is_followed():
    page = [
        "<!--\nfunction pop(name, size) { w = window.open(name + '.html', 'win', 'width=' + size); w.focus() }\n//-->",
        "function count(url) { visits++; location = url }  function again(url) { again(url) }",
    ]
    assert link_of_script("javascript:pop('a', 300)", page_scripts=page) == ScriptLink("a.html", "win")
    assert link_of_script("javascript:count('a.html')", page_scripts=page) is None
    assert link_of_script("javascript:again('a.html')", page_scripts=page) is None


def test_a_handler_may_open_its_own_link():
    handler = "window.open(this.href, 'w'); return false"
    assert link_of_script(handler, href="a.html") == ScriptLink("a.html", "w")
    assert link_of_script(handler) is None
