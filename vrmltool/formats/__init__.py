"""Other file formats. Each has a folder or a module, with its reader beside its writer, and a row in table.py.

`reading` has what the readers share, and `writing` what the writers share. Nothing here puts a file on disk.
"""
