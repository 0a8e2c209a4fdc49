"""The elements and attributes that a rewritten page may have, and the policy that a browser holds it to."""


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


# `data:` is for pictures, and for the note in a frame whose page the site lacks.
POLICY = (
    "default-src 'none'; script-src 'none'; object-src 'none'; base-uri 'none'; form-action 'none'; "
    "img-src 'self' data:; media-src 'self'; style-src 'self' 'unsafe-inline'; frame-src 'self' data:"
)

# These are written as they were. An element that is in no list here, and has no writer, gives way to its content.
PLAIN_ELEMENTS = _names("""
    abbr acronym address article aside b bdi bdo big blink blockquote body br caption center cite code col colgroup dd
    del details dfn dir div dl dt em fieldset figcaption figure font footer frameset h1 h2 h3 h4 h5 h6 header hgroup hr
    html i ins kbd label legend li main map mark marquee menu meter nav nobr ol optgroup option p picture pre progress q
    rb rp rt ruby s samp section select small span strike strong sub summary sup table tbody td textarea tfoot th thead
    time title tr tt u ul var wbr
""")
# These go with their content. No browser of today shows what NOFRAMES and NOEMBED hold.
DROPPED_ELEMENTS = _names(
    "script template svg x3d noframes noembed param source track datalist annotation annotation-xml"
)
# The content of these is not markup, so a browser would not read our escapes in it. PRE looks the same.
PREFORMATTED_ELEMENTS = _names("xmp listing plaintext")
EMBEDDING_ELEMENTS = _names("embed object x3d-canvas x3dcanvas")
VOID_ELEMENTS = _names("area base br col frame hr img input link meta source wbr")

# None of these holds a URL or a program, on any element.
PLAIN_ATTRIBUTES = _names("""
    abbr align alink alt aria-hidden aria-label aria-labelledby axis behavior bgcolor bgproperties border bordercolor
    bordercolordark bordercolorlight bottommargin cellpadding cellspacing char charoff checked class clear color cols
    colspan compact coords datetime dir direction disabled face for frame frameborder framespacing headers height hidden
    hspace id label lang leftmargin link loop marginheight marginwidth max maxlength media min multiple name noresize
    noshade nowrap open placeholder readonly reversed rightmargin role rows rowspan rules scope scrollamount scrolldelay
    scrolling selected shape size span start summary text title topmargin truespeed type valign value vlink vspace width
    wrap
""")
# What takes the place of an EMBED keeps these, which say where it stands and how large it is.
PLACING_ATTRIBUTES = _names("align class height hspace id name style title vspace width")
