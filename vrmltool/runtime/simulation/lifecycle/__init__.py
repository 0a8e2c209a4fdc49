"""Which nodes take part in a run: those that enter or leave the scene, and those that can be freed."""
