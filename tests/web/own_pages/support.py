"""A stand-in for the plan of a site, and pages that try to run a script or to reach another host."""

from pathlib import PurePosixPath

from vrmltool.web.own_pages.pages import read_page
from vrmltool.web.own_pages.references import Destination, Kind

KINDS = {".html": Kind.PAGE, ".gif": Kind.IMAGE, ".mid": Kind.SOUND, ".mov": Kind.MOVIE, ".css": Kind.STYLE_SHEET}


def destination_of(reference):
    """The site has every file under its own name, unless that holds the word `missing`."""
    path, mark, fragment = reference.url.partition("#")
    if "missing" in path:
        return None
    if ":" in path or path.startswith("//"):
        return Destination(Kind.OTHER_HOST, reference.url)
    if path.endswith(".wrl"):
        return Destination(Kind.WORLD, f"{path}.html{mark}{fragment}")
    kind = KINDS.get(PurePosixPath(path).suffix)
    return Destination(kind, reference.url) if kind else None


def rewritten(page):
    return read_page(page.encode()).rewritten(destination_of).decode()


def hostile_pages(host):
    run = f"fetch('{host}/ran')"
    image = f'<img src={host}/a.gif onerror="{run}">'
    return [
        f'<script>{run}</script><script src={host}/a.js></script><body onload="{run}" background={host}/b.gif>',
        f'<a href=" java&#9;script:{run}">a</a><a href=b.html ping={host}/ping>b</a><a href="data:text/html,x">c</a>',
        f"<meta http-equiv=REFRESH content='0;{host}/refresh'>",
        f"<base href={host}/><img src=a.gif><link rel=stylesheet href=a.css>",
        "".join(f"<link rel={rel} as=image href={host}/{rel}>" for rel in ("prefetch", "preload", "icon")),
        f"<link rel=preconnect href={host}><link rel=dns-prefetch href={host}>",
        f"<picture><source srcset={host}/a.gif><img srcset='{host}/b.gif 1x' lowsrc={host}/c.gif></picture>",
        f"<video src={host}/a.mov poster={host}/a.gif><source src={host}/b.mov><track default src={host}/a></video>",
        f"<object data={host}/a.html></object><embed src={host}/a.wrl><bgsound src={host}/a.mid>",
        f"<iframe src={host}/a.html></iframe><iframe srcdoc='<img src={host}/b.gif>'></iframe>",
        f'<frameset cols=*,*><frame src={host}/a.html><frame src="javascript:{run}"></frameset>',
        f"<form action={host}/form><input name=a><input type=image src={host}/a.gif><button formaction={host}/b>b",
        f"<style>@import '{host}/a.css'; @\\69mport url({host}/b.css); body{{background:u\\72l({host}/a.gif)}}</style>",
        f"<style>@font-face{{font-family:a;src:url({host}/a)}} p{{font-family:a;/* secret */}}</style><p>a",
        f"<style>p{{--a:'{host}/a.gif';background:image-set(var(--a) 1x)}}</style><p>a",
        f"<style>p{{background:-/**/webkit-image-set('{host}/a.gif' 1x);content:url/**/({host}/b.gif)}}</style><p>a",
        f"<p style=\"background:image-set('{host}/a.gif' 1x);width:expression({run});behavior:url({host}/b)\">a",
        f"<style>p{{content:'\\3c/style>\\3cimg src={host}/a.gif>'}}</style>",
        f"<noscript><style></noscript>{image}</style></noscript>",
        f"<svg><style>{image}</style><image href={host}/b.gif /></svg>",
        f"<math><mtext><table><mglyph><style><!--</style>{image}",
        f"<form><math><mtext></form><form><mglyph><style></math>{image}",
        f"<select><style></select>{image}</style></select>",
        f"<xmp></xmp>{image}<title>&lt;/title>&lt;script></title><plaintext>{image}",
        f"<template shadowrootmode=open>{image}</template><!-- secret --><!--[if IE]>secret<![endif]--><?secret?>",
    ]
