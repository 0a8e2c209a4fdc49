"""`vrml upgrade`: converting a world in any dialect to VRML97.

`text` takes one file and gives a VRML97 tree or its text, and `archive` does that for files and folders on disk. After
`language.dialects` has done its part, `repairs` writes into a VRML97 tree what its evident mistakes mean.
`conformance` then rewrites what strict browsers refuse, after asking `script_reach` whether a Script could notice.

Names, comments and the spelling of numbers are kept. Whatever is approximated or lost gets a diagnostic and a comment
in the output, and no input is ever overwritten.
"""
