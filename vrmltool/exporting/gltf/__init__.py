"""A recording as binary glTF 2.0."""
