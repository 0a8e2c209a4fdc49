"""The report of a published site: one row for each page, with what it lacks and the files that it was made from.

`rows.py` has the form of a row, which `worlds.py` and `own_pages.py` fill, and `writing.py` writes HTML or JSON.
`origins.py` names the source files, and `remarks.py` has what each of them lost. The same site gives the same report,
which has no path of this machine.
"""

from vrmltool.web.report.writing import ReportFile

__all__ = ["ReportFile"]
