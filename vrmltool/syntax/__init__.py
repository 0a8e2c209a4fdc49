"""Text to a tree and back: the grammar, the parser with recovery, tokens to values, the printer."""
