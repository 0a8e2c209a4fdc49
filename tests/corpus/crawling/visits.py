"""A visit to each of a site's own pages in Chromium, which waits for the worlds that it shows."""

from urllib.parse import quote

from playwright.sync_api import Error

from tests.chromium import chromium, only_loopback, web_server

SECONDS = 120
PAGE_FRAMES = "iframe[src*='.html'], frame[src*='.html']"
SETTLED = "body[data-state=ready], body[data-state=failed]"


def visit_pages(site, pages):
    """`pages` has the number of worlds that each should show. Returns how many worlds got ready, and the faults."""
    ready, faults = 0, []
    if not pages:
        return ready, faults
    # The site lies below the server's top, where a URL that starts with a slash does not find it.
    with web_server(site.parent) as server, chromium(shell=True) as browser:
        context = browser.new_context(viewport={"width": 800, "height": 600})
        context.set_default_timeout(SECONDS * 1000)
        blocked = only_loopback(context)
        tab = context.new_page()
        for name, expected in pages.items():
            try:
                tab.goto(f"{server.url}/{quote(site.name)}/{quote(name)}")
                states = _states_of_worlds(tab) if expected else []
            except Error as error:
                states = [error.message.splitlines()[0]]
            ready += states.count("ready")
            if len(states) < expected or set(states) - {"ready"}:
                faults.append(f"{name} showed {expected} worlds, and now has {states}")
            faults += [f"{name} asks another host for {url}" for url in blocked]
            blocked.clear()
    return ready, faults


def _states_of_worlds(tab):
    states = []
    for element in tab.query_selector_all(PAGE_FRAMES):
        element.evaluate("frame => frame.scrollIntoView()")  # A world starts only when it is in view.
        frame = element.content_frame()
        frame.wait_for_url(lambda url: url.startswith("http"))
        if frame.query_selector("body.world"):
            states.append(frame.wait_for_selector(SETTLED, state="attached").get_attribute("data-state"))
    return states
