"""The codes that are not a lint rule's, in one module for each step that reports them.

Each has a stable name, a severity and the explanation that `vrml explain` prints. A rule's codes stand beside the rule.
"""
