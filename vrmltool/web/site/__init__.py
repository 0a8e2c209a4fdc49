"""The plan of a site: the files that it has, the job that makes each, and what each page may load.

`plan.py` takes the steps in their order. `naming.py` gives out the names, `job_list.py` holds the jobs, and `files.py`
adds the jobs for worlds, scripts and media. `manifests.py` says what a world's page may load or lead to, and `notes.py`
what will not work there. All follow the worlds' links through `links.py`. `own_pages.py` adds the site's own pages.
"""

from vrmltool.web.site.plan import Site

__all__ = ["Site"]
