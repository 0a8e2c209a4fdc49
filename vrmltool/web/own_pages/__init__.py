"""A site's own HTML pages and style sheets, which are old and untrusted.

`pages.py` reads one from its bytes and lists its references. The caller says where each leads in the site
(`references.py`), and gets the file written again: it looks as it did, its worlds play in it, and it runs no script,
loads nothing from another host and has no comments.
"""
