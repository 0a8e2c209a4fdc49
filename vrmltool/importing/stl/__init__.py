"""Reads STL, binary or text."""
