"""The rows of the site's own pages."""

from collections.abc import Iterator

from vrmltool.language.links.pages import PAGE_SUFFIXES
from vrmltool.web.own_pages.references import Role
from vrmltool.web.page_selection.links import Cause as PageCause
from vrmltool.web.report.remarks import FileRemarks
from vrmltool.web.report.rows import Cause, DeadLink, Remark, Row
from vrmltool.web.site import Site
from vrmltool.web.site.own_pages import OwnPage

CAUSES = {
    PageCause.MISSING: Cause.MISSING,
    PageCause.OUTSIDE: Cause.OUTSIDE,
    PageCause.NEEDS_INCLUDE: Cause.NEEDS_INCLUDE,
    PageCause.NEEDED_SCRIPT: Cause.NEEDS_SCRIPT,
    PageCause.LEFT_OUT: Cause.LEFT_OUT,
}


def rows_of_included_pages(site: Site, remarks: FileRemarks) -> Iterator[Row]:
    for path in sorted(site.selection.included):
        if path.suffix.lower() in PAGE_SUFFIXES and path not in site.own_pages and path not in site.inventory.roles:
            row = Row(site.names[path], "included", path.name)
            remarks.add_to(row, path)
            yield row


def row_of_own_page(page: OwnPage, site: Site, remarks: FileRemarks, world_rows: dict[str, Row]) -> Row:
    """`world_rows` has the row of each world's page, by the page's name."""
    row = Row(page.name, "html", page.title or page.name.rpartition("/")[2])
    for path in page.sources:
        remarks.add_to(row, path)
        if path in site.obstacles:
            row.missing.append(Remark(f"It cannot be played: {site.obstacles[path]}.", row.sources[-1].file))
    file = row.sources[0].file
    if page.left_out:
        row.missing.append(Remark(f"For safety, it is published without {', '.join(page.left_out)}."))
    if page.guessed_encoding:
        message = f"It names no encoding, and was read as {page.guessed_encoding}; if that is wrong, use --encoding."
        row.approximated.append(Remark(message, file))
    for link in page.dead_links:
        if link.cause is not PageCause.OTHER_HOST:
            row.dead_links.append(DeadLink(link.url, CAUSES[link.cause], file))
        elif link.role is Role.LINK:
            row.outside_links.append(link.url)
        else:
            row.missing.append(Remark(f"{link.url} lies on another host, and is not loaded"))
    for world in filter(site.pages.__contains__, page.worlds):
        world_row = world_rows[site.pages[world].name]
        row.sources.append(world_row.sources[0])
        if world_row.missing:
            row.missing.append(Remark(f"A world in it is not whole; see the row of {world_row.page}."))
    row.drop_repeats()
    return row
