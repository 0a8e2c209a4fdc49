"""`vrml validate`: the rules, and the code that runs them over files.

`run.validate` takes paths or a text, and gives the diagnostics of those files and of the files that they lead to, after
the settings and ignore comments have filtered them. Each file is checked once, as it was written, and no script is run.
A file is changed only under `--fix`. One with a syntax error is left alone, except that its links follow a renaming.

`one_file` checks and fixes a file, `worklist` follows the links between files, `baseline` takes out the known faults,
and `habits` groups the repeated ones.
"""
