"""Recovery from syntax errors.

When the grammar has no place for a token, this package repairs the parser's stack and the tree so that parsing goes
on. Each error gets one diagnostic, placed at its likely cause and not where it came to light.
"""
