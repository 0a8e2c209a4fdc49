"""Writes a recording of a running world as binary glTF 2.0, with its hierarchy, motion, cameras and lights."""
