"""Reads PLY, binary or text. header.py says what the file holds, tables.py gets the values, and reader.py uses them."""
