from vrmltool.language.links.script_links import ScriptLink
from vrmltool.language.links.script_urls import GAPS, LinkPattern, script_url, script_urls_in


def test_a_name_that_an_upgrade_may_change_is_a_gap():
    pattern = script_url(" javascript:parent.notes.location='a.wrl#my view' ").pattern
    assert pattern == LinkPattern(("javascript:parent.notes.location='", "'"), ScriptLink(GAPS[0], "notes"))


def test_what_a_script_fills_in_is_a_gap():
    opens, calls = script_urls_in("""javascript: function go(n, frame) {
        // Browser.loadURL('javascript:old()')
        Browser.loadURL(new MFString('javascript:open("note' + n + '.html", "' + frame + '")'), new MFString());
        Browser.loadURL(new MFString('javascript:show(' + n + ')'), new MFString());
    }""")
    assert opens.pattern.parts == ('javascript:open("', '", "', '")')
    assert opens.pattern.link == ScriptLink(GAPS[0], GAPS[1])
    assert (calls.text, calls.pattern) == ("javascript:show(\u2026)", None)


def test_a_program_for_another_script_is_no_url_for_the_page():
    assert script_urls_in("javascript: function f() { other.url = new MFString('javascript: function g() {}') }") == []
