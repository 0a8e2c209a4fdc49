"""The report of a published site: one row for each page, with what it lacks and the files that it was made from.

`rows.py` has the form of a row, `worlds.py` fills that of a world's page, and `writing.py` writes HTML or JSON.
`origins.py` names the source files. The same site gives the same report, which has no path of this machine.
"""

from vrmltool.web.report.writing import ReportFile

__all__ = ["ReportFile"]
