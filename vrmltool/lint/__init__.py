"""The rules of `vrml validate`, each beside its explanation."""
