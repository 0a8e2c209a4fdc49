"""Reading and writing files.

It takes paths, URLs and bytes, and gives a `Source`: decoded text that knows how it was stored. A URL reaches a file
only through `urls.Resolver`, which stays under the world's root and never uses a network. What is read counts against
the world's budget. Every file is written through `outputs`, atomically and never over an input. `settings` reads
vrml.toml, and `batch` runs the same work over many files.
"""
