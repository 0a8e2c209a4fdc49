"""Which of a script's strings count as URLs."""

import pytest

from tests.support import with_header
from vrmltool.common.diagnostics import Sink
from vrmltool.common.limits import Limits
from vrmltool.common.source import Source
from vrmltool.files.options import ReadOptions
from vrmltool.language.links.finding import links_of, write_back
from vrmltool.language.links.scripts import urls_in_script
from vrmltool.language.syntax import tree
from vrmltool.language.syntax.passages import Passage
from vrmltool.language.syntax.reading import parse_file
from vrmltool.tools.inventory.contents import read_script


@pytest.mark.parametrize(
    ("program", "urls"),
    [
        ("// was 'old.png'\nu = 'new.png'", ["new.png"]),
        ('/* \'a.png\' */ u = "b.wrl#V" // it\'s "c.png"', ["b.wrl#V"]),
        ("// 'a.png'\ru = 'b.png'", ["b.png"]),
        ("<!-- 'a.png'\nu = 'b.png'", ["b.png"]),
        ("u = 'http://example.com/a.wrl'; v = '/*'; w = 'b.png'; x = '*/'", ["http://example.com/a.wrl", "b.png"]),
        ("m = /'a.png'/.test(s)", []),
        (r"u = 'maps\\a.png'; v = '\x62.png'", ["maps\\a.png", "b.png"]),
        ("u = 'my room.wrl'; v = \"Bob's.wrl\"; w = 'b.wrl?v=2#V'", ["my room.wrl", "Bob's.wrl", "b.wrl?v=2#V"]),
        ("""s = 'Inline { url ["a.wrl", "b.wrl"] }'""", ["a.wrl", "b.wrl"]),
        (r's = "Inline { url \"a.wrl\" }"', ["a.wrl"]),
        ("""s = 'Inline { url "' + name + '.wrl" }'""", [".wrl"]),
        (r"""s = 'Group {}\n # url "old.wrl"\n Inline { url "a.wrl" }'""", ["a.wrl"]),
        ("write('<embed src=a.wrl#V width=9>b.wrl<a href = c.wrl>')", ["a.wrl#V", "c.wrl"]),
        ("write('<embed src=' + name + '.wrl width=9>')", [".wrl"]),
        ("u = `a.wrl`", ["a.wrl"]),
    ],
)
def test_the_urls_of_a_program(program, urls, tmp_path):
    assert [url.text for url in urls_in_script(Passage.whole(program))] == urls
    (tmp_path / "a.js").write_bytes(program.encode())
    references = read_script(tmp_path / "a.js", ReadOptions()).references
    assert [(reference.url, reference.in_script) for reference in references] == [(url, True) for url in urls]


def test_only_a_changed_url_is_written_back():
    program = r"javascript: a = '\x61.png'; b = 'maps\\b.png' // 'maps\\b.png'"
    text = with_header(f"Script {{ url {tree.String.of(program).spelling} }}")
    first, second = links = links_of(parse_file(Source("a.wrl", text), Sink(), Limits()))
    second.url = "it's.png"
    write_back(links)
    assert first.string.value == r"javascript: a = '\x61.png'; b = 'it%27s.png' // 'maps\\b.png'"
