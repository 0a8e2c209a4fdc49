"""Reads STL, binary or text, and writes binary STL."""
