"""Java Scripts, in a JVM.

host/ is the program that the JVM runs, standard/ is annex B's API, and draft/ is that of the
Moving Worlds draft, with Sony's classes. They are compiled on first use.
"""
