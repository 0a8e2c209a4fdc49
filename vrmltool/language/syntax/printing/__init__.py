"""Writing a syntax tree as text.

`printer` gives a Document's canonical layout, and `dumps` gives its outline or JSON. The canonical layout keeps
every comment and the spelling of every number, and `reformat` rewrites a file only if it reads back the same.
"""
