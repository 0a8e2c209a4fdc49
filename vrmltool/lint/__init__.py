"""`vrml validate`: the rules, and what runs them over files. `run.validate` is the way in."""
