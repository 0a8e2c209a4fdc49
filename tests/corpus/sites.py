"""What the checks of whole sites share. A site is a folder whose entries `entry-worlds.txt` beside it lists."""

import shutil
from functools import cache

from tests.support import vrml
from vrmltool.files.folders import worlds_under

ENTRIES = "entry-worlds.txt"


@cache
def entry_worlds(folder):
    """Each entry world under the corpus folder, with the root of its site."""
    lists = [*folder.rglob(ENTRIES), *folder.parent.glob(ENTRIES)]
    sites = [(site, each.read_text().split()) for each in lists for site in each.parent.iterdir()]
    return {
        site / name: site
        for site, names in sites
        for name in names
        if (site / name).is_file() and (site / name).is_relative_to(folder)
    }


def sites_of(folder):
    return sorted(set(entry_worlds(folder).values()))


def site_of(world, folder):
    return next((site for site in sites_of(folder) if world.is_relative_to(site)), None)


@cache
def _first_world(site):
    return worlds_under(site, only_vrml=True)[0]


def site_started_by(world):
    """The site whose first world this is, if any. A check of a whole site runs once, with that world."""
    site = next((above for above in world.parents if (above.parent / ENTRIES).is_file()), None)
    return site if site and world == _first_world(site) else None


def upgraded(path, site, report):
    return report.resolve() / "sites" / site.name / path.relative_to(site)


def upgrade_sites(folder, report):
    for site in sites_of(folder):
        shutil.rmtree(new := upgraded(site, site, report), ignore_errors=True)
        if vrml("upgrade", site, "-o", new, "--quiet").exit_code > 1:
            return False
    return True
