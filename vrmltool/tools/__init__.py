"""The work of the commands, a folder for each. `inventory` is what `vrml info` says of a folder."""
