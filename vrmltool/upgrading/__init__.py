"""VRML 1.0 and the 1996 draft become VRML97."""
