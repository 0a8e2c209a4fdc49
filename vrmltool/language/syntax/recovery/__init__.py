"""Recovery from syntax errors.

It takes the tokens that the grammar has no place for, and repairs the parser's stack and the tree so that parsing goes
on. Each error gets one diagnostic, placed at its likely cause and not where it came to light.
"""
