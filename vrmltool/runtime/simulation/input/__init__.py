"""Scripted user input, from an `--input` file or the command line to the events of the pointing-device sensors."""
