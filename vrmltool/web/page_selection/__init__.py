"""Which of a folder's own HTML pages go online, and what they bring with them.

`documents.py` tells a page or a style sheet from other files, and reads it. `links.py` follows its URLs, and
`closure.py` walks from the front page and the worlds to all that is published.
"""
