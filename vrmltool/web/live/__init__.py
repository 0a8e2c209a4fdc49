"""What `viewing.py` needs in order to follow the files while they are edited.

`watching.py` notices changes, `planning.py` plans the site again after each, and `reports.py` has what a page is told.
"""
