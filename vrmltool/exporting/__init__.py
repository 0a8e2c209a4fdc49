"""glTF and mesh formats."""
