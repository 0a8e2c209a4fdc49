"""Text to a syntax tree and back.

`reading.parse_file` takes a Source in any dialect and gives a Document. It reads past every syntax error, reports each
once, and keeps the offset of every item. The tree knows no node types: `values.decode` reads a value once the schema
has given its type. `printing` writes a tree back with every comment and the spelling of every number.

The steps are `lexer` (tokens), `terminals` (a piece of the tree for each token), `lalr` (the grammar) and `recovery`.
`ecmascript` parses the programs of Scripts.
"""
