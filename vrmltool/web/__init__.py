"""Worlds in a web browser.

`selection.py` decides which files go online, with `page_selection/` for the site's own HTML pages. `site/` plans the
site: each file that it has, and the job that makes it. `publishing.py` writes the plan to a folder, and `viewing.py`
serves it while the worlds are edited, so the two cannot differ. Three words stand for where a file is:

- Its *path* is where it lies on this machine. No path goes online.
- Its *name* is where it lies in the site, which is also its URL there (`names.py`, `stamps.py`).
- Its *address* is where the player sees it, among the other files as the worlds' URLs expect them (`addresses.py`).

In the browser, the code of `page/` runs on the site's origin and is trusted. The player, the code of `frame/` and the
world's scripts run in a sandboxed frame. The page hands that frame the files on its list, and trusts nothing it says.
"""
