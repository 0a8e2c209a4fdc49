"""Reads and writes PLY. header.py says what a file holds, tables.py gets the values, and reader.py uses them."""
