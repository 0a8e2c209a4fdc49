"""A VRML toolchain: validate, print, upgrade, simulate, render and export."""
