"""Writes pictures to files: stills, numbered frames, animations and contact sheets. Each file carries our mark."""
