"""Writing a syntax tree as text.

It takes a Document and gives the canonical layout (`printer`), an outline or JSON (`dumps`). The canonical layout keeps
every comment and the spelling of every number, and `reformat` rewrites a file only if it reads back the same.
"""
